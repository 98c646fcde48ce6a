package gpubench.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.DeviceInfo;
import gpubench.system.Progress;
import gpubench.system.error.FileTrouble;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    String address = Objects.toString(device.pciAddress(), device.number());
    String identity = Objects.toString(device.uuid(), address);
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
    synchronized (LockFile.IN_USE) {
      LockFile.keeping = keep;
      if (!keep) {
        LockFile.KEPT.values().forEach(LockFile::close);
        LockFile.KEPT.clear();
      }
    }
  }

  /** Refuses a GPU that is taken. Other devices are shared anyway, so they only get a warning. */
  synchronized void take(Progress progress) {
    Optional<String> holder;
    try {
      holder = tryLock();
    } catch (IOException e) {
      String action = "warning: cannot tell whether another run uses this device, because ";
      String trouble = FileTrouble.explain(action + files.getFirst().file + " cannot be locked", e);
      String fix = " to a folder where files can be written and locked, the same for every run.";
      progress.note(trouble + " Set " + VARIABLE + fix);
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

  /**
   * One file that any user may lock. It holds the process id of its holder, and the system frees
   * the lock if that process dies.
   */
  private static final class LockFile {
    /** The holder of a file that this process has locked for another entry of the device list. */
    static final String THIS_RUN = "this run, under another number";

    private static final String OWN_ID = String.valueOf(ProcessHandle.current().pid());

    // Closing any channel to a file drops the whole process's lock on it, so each is opened only
    // once. IN_USE also guards the other two fields.
    private static final Map<Path, FileChannel> IN_USE = new HashMap<>();
    private static final Map<Path, FileChannel> KEPT = new HashMap<>();
    private static boolean keeping;

    private final Path file;
    private boolean mine;

    LockFile(Path file) {
      this.file = file;
    }

    /**
     * Takes the lock and returns nothing, or else returns who holds it. With {@code visit}, the
     * caller will use the device anyway, and leaves a mark in the file to tell the holder.
     */
    Optional<String> tryLock(boolean visit) throws IOException {
      synchronized (IN_USE) {
        if (IN_USE.containsKey(file)) {
          return mine ? Optional.empty() : Optional.of(THIS_RUN);
        }
        FileChannel kept = KEPT.remove(file);
        FileChannel channel = kept != null ? kept : open();
        try {
          if (kept == null && channel.tryLock() == null) {
            String pid = new String(Channels.newInputStream(channel).readNBytes(20), UTF_8).strip();
            if (visit) {
              channel.write(UTF_8.encode("\n"), pid.length());
            }
            return Optional.of(
                "another gpubench run" + (pid.matches("\\d+") ? " (process " + pid + ")" : ""));
          }
          IN_USE.put(file, channel);
          mine = true;
          channel.truncate(0).write(UTF_8.encode(OWN_ID));
          return Optional.empty();
        } finally {
          if (!mine) {
            channel.close();
          }
        }
      }
    }

    /** Whether another process has left its mark, which is a line break after the process id. */
    boolean wasVisited() throws IOException {
      synchronized (IN_USE) {
        FileChannel held = mine ? IN_USE.get(file) : null;
        return held != null && held.size() > OWN_ID.length();
      }
    }

    void release() {
      synchronized (IN_USE) {
        FileChannel held = mine ? IN_USE.remove(file) : null;
        mine = false;
        if (held != null && keeping) {
          KEPT.put(file, held);
        } else if (held != null) {
          close(held);
        }
      }
    }

    private static void close(FileChannel channel) {
      try {
        channel.close();
      } catch (IOException _) {
        // The lock ends with the process at the latest.
      }
    }

    // In /tmp, Linux refuses to open another user's file with the flag that would create it.
    private FileChannel open() throws IOException {
      try {
        Files.setPosixFilePermissions(
            Files.createFile(file), PosixFilePermissions.fromString("rw-rw-rw-"));
      } catch (FileAlreadyExistsException _) {
        // Lock files stay, since deleting one would race with the next taker.
      }
      return FileChannel.open(
          file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }
  }
}
