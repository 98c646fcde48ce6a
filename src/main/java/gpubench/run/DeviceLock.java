package gpubench.run;

import gpubench.device.DeviceInfo;
import gpubench.system.Progress;
import gpubench.system.error.FileTrouble;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps two gpubench runs from measuring one device at the same time, whoever started them. The
 * lock is a {@link LockFile} in each of the machine's shared folders. The device counts as taken if
 * any of those files is locked.
 */
public final class DeviceLock {
  static final String VARIABLE = "GPUBENCH_LOCK_DIR";

  // HOME and TMPDIR differ between users and jobs. Slurm or PAM may give a job a private /tmp, and
  // some systems let only root write to /run/lock, so neither folder is enough alone.
  private static final List<Path> SHARED_FOLDERS = List.of(Path.of("/tmp"), Path.of("/run/lock"));

  private final List<LockFile> files;
  private final DeviceInfo device;
  private boolean visiting;
  private @Nullable String sharing;

  DeviceLock(DeviceInfo device, Map<String, String> environment) {
    this(device, folders(environment));
  }

  DeviceLock(DeviceInfo device, List<Path> folders) {
    String identity =
        device.uuid() != null
            ? device.uuid()
            : device.pciAddress() != null ? device.pciAddress() : device.number();
    String name = "gpubench-" + identity.replaceAll("\\W", "-") + ".lock";
    this.files = folders.stream().map(folder -> new LockFile(folder.resolve(name))).toList();
    this.device = device;
  }

  static List<Path> folders(Map<String, String> environment) {
    String chosen = environment.getOrDefault(VARIABLE, "");
    return chosen.isBlank() ? SHARED_FOLDERS : List.of(Path.of(chosen));
  }

  /**
   * While this is on, each device stays locked from one of this process's runs to the next, so that
   * nobody takes a card between the points of a study.
   */
  public static void keepBetweenRuns(boolean keep) {
    LockFile.keepReleasedFiles(keep);
  }

  /** Refuses a GPU that is taken. Other devices are shared anyway, so they only get a warning. */
  synchronized void take(Progress progress) {
    Optional<String> holder;
    try {
      holder = tryLock();
    } catch (IOException e) {
      String action =
          "warning: cannot tell whether another run uses this device, because "
              + files.getFirst().path()
              + " cannot be locked";
      progress.note(
          String.format(
              "%s Set %s to a folder where files can be written and locked, the same for every"
                  + " run.",
              FileTrouble.explain(action, e), VARIABLE));
      return;
    }
    if (holder.isPresent()) {
      String name = Text.oneLine(device.number() + " (" + device.title() + ")");
      String taken = name + " is already being measured by " + holder.get();
      if (device.kind() == DeviceInfo.Kind.GPU) {
        release();
        String fix =
            holder.get().equals(LockFile.THIS_RUN)
                ? ": two drivers list the same card. Choose one of them with --device."
                : ", and two runs would spoil each other's rates. Wait for that one, stop it, or"
                    + " choose another --device.";
        throw new UnavailableException(taken + fix);
      }
      visiting = true;
      sharing = taken + ", so both rates will be too low.";
      progress.note("warning: " + sharing);
    }
  }

  /** Returns a warning if another run has used the device at any time since {@link #take}. */
  synchronized Optional<String> sharing() {
    try {
      for (LockFile file : files) {
        if (sharing == null && file.wasVisited()) {
          sharing =
              "another gpubench run began on the same device meanwhile, so both rates will be too"
                  + " low.";
        }
      }
      // The lock may have passed to a third run, which should know as well.
      visiting = visiting && tryLock().isPresent();
    } catch (IOException _) {
      // What was known before still holds.
    }
    return Optional.ofNullable(sharing);
  }

  synchronized void release() {
    files.forEach(LockFile::release);
    visiting = false;
  }

  /** Returns who holds the lock, or nothing once this object does. Throws if no file is usable. */
  private Optional<String> tryLock() throws IOException {
    List<IOException> failures = new ArrayList<>();
    for (LockFile file : files) {
      try {
        Optional<String> holder = file.tryLock(device.kind() != DeviceInfo.Kind.GPU);
        if (holder.isPresent()) {
          return holder;
        }
      } catch (IOException e) {
        failures.add(e);
      }
    }
    if (failures.size() == files.size()) {
      throw failures.getFirst();
    }
    return Optional.empty();
  }
}
