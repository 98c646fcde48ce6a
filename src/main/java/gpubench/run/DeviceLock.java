package gpubench.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.DeviceInfo;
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
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a second run off a device. The system frees the lock if its holder dies. */
final class DeviceLock {
  static final String VARIABLE = "GPUBENCH_LOCK_DIR";

  private static final String OWN_ID = String.valueOf(ProcessHandle.current().pid());
  // Closing any channel to a file drops the whole process's lock on it, so each is opened only
  // once.
  private static final Map<Path, FileChannel> HELD = new HashMap<>();

  private final Path file;
  private final DeviceInfo device;
  private boolean mine;
  private boolean visiting;
  private @Nullable String sharing;

  /** The folder is the same for every user, which TMPDIR is not. */
  DeviceLock(DeviceInfo device, Map<String, String> environment) {
    String folder = environment.getOrDefault(VARIABLE, "");
    String identity =
        device.uuid() != null
            ? device.uuid()
            : device.pciAddress() != null ? device.pciAddress() : device.number();
    this.file =
        Path.of(
            folder.isBlank() ? "/tmp" : folder,
            "gpubench-" + identity.replaceAll("\\W", "-") + ".lock");
    this.device = device;
  }

  /** Refuses a GPU that is taken. Other devices are shared anyway, so they only get a warning. */
  void take(Progress progress) {
    Optional<String> holder;
    try {
      holder = tryLock();
    } catch (IOException e) {
      progress.note(
          "warning: "
              + Failure.UNAVAILABLE
                  .error(
                      "cannot tell whether another run uses this device, for want of " + file,
                      e,
                      "Set " + VARIABLE + " to a writable folder.")
                  .getMessage());
      return;
    }
    if (holder.isPresent()) {
      String taken =
          Text.oneLine(
              String.format(
                  "%s (%s) is already being measured by %s",
                  device.number(), device.title(), holder.get()));
      if (device.kind() == DeviceInfo.Kind.GPU) {
        throw Failure.UNAVAILABLE.error(
            taken
                + ", and two runs would spoil each other's rates. Wait for that one, stop it, or"
                + " choose another --device.");
      }
      visiting = true;
      sharing = taken + ", so both rates will be too low.";
      progress.note("warning: " + sharing);
    }
  }

  /** Says so if another run has used the device at any time since {@link #take}. */
  Optional<String> sharing() {
    synchronized (HELD) {
      try {
        FileChannel held = mine ? HELD.get(file) : null;
        if (held != null && sharing == null && held.size() > OWN_ID.length()) {
          sharing =
              "another gpubench run began on the same device meanwhile, so both rates will be too"
                  + " low.";
        }
        // The lock may have passed to a third run, which should know as well.
        visiting = visiting && tryLock().isPresent();
      } catch (IOException _) {
        // What was known before still holds.
      }
      return Optional.ofNullable(sharing);
    }
  }

  void release() {
    synchronized (HELD) {
      try (FileChannel _ = mine ? HELD.remove(file) : null) {
        mine = false;
        visiting = false;
      } catch (IOException _) {
        // The lock ends with the process at the latest.
      }
    }
  }

  /** Who holds the lock, or nothing once this object does. */
  private Optional<String> tryLock() throws IOException {
    synchronized (HELD) {
      if (HELD.containsKey(file)) {
        return Optional.of("this run, under another number");
      }
      FileChannel channel = open();
      try {
        if (channel.tryLock() == null) {
          String pid = new String(Channels.newInputStream(channel).readNBytes(20), UTF_8).strip();
          if (device.kind() != DeviceInfo.Kind.GPU) {
            // This run goes on, and a line break after the holder's id tells the holder so.
            channel.write(UTF_8.encode("\n"), pid.length());
          }
          return Optional.of(
              "another gpubench run" + (pid.matches("\\d+") ? " (process " + pid + ")" : ""));
        }
        HELD.put(file, channel);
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
