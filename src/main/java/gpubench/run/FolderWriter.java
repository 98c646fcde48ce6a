package gpubench.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.option.Patience;
import gpubench.stored.Verifier;
import gpubench.system.AtomicFile;
import gpubench.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a folder up to date with files that are held in memory, and a copy elsewhere while it
 * cannot.
 */
final class FolderWriter {
  private final Path home;
  private final Progress user;
  private final Duration patience = Patience.forAFileSystem();
  private final Map<String, byte[]> files = new LinkedHashMap<>();
  private @Nullable Long failingSince;
  private @Nullable Path elsewhere;

  FolderWriter(Path home, Progress user) {
    this.home = home;
    this.user = user;
  }

  /** Returns the folder that has the latest files. */
  Path path() {
    return elsewhere != null ? elsewhere : home;
  }

  /** The files are written in the order of their latest changes. */
  void put(String name, String text) {
    files.remove(name);
    files.put(name, text.getBytes(UTF_8));
  }

  void remove(String name) {
    files.remove(name);
    Stream.of(home, path()).forEach(folder -> Folders.discard(folder.resolve(name)));
  }

  /** Returns what sha256sum would print for the files. */
  String checksums() {
    return Verifier.checksums(new TreeMap<>(files));
  }

  /** Tries once, so that no measurement waits for the disk. */
  void save() {
    try {
      writeHome();
    } catch (IOException e) {
      if (failingSince == null) {
        failingSince = System.nanoTime();
        user.note(
            "warning: "
                + Failure.STOPPED
                    .error("cannot write to " + home, e, "The run goes on, and tries again.")
                    .getMessage());
      } else if (patienceLeft().isNegative()) {
        writeElsewhere();
      }
    }
  }

  /** Fails if the folder stays away, with a message that says where the files are instead. */
  void saveForGood(boolean mayWait) {
    try {
      Patience.retry(mayWait ? patienceLeft() : Duration.ZERO, this::writeHome);
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot write to " + home,
          e,
          writeElsewhere()
              ? "The run is saved in " + elsewhere + " instead. Copy it to a safe place."
              : "No other folder took the run either. Free some space.");
    }
  }

  private Duration patienceLeft() {
    return failingSince == null ? patience : patience.minusNanos(System.nanoTime() - failingSince);
  }

  private void writeHome() throws IOException {
    writeTo(home);
    failingSince = null;
    discardTheCopy();
  }

  private void discardTheCopy() {
    Optional.ofNullable(elsewhere).map(Path::getParent).ifPresent(Folders::discard);
    elsewhere = null;
  }

  private boolean writeElsewhere() {
    List<String> parents =
        Stream.of(System.getenv("HOME"), System.getenv("TMPDIR"), "/var/tmp", "/tmp", "/dev/shm")
            .filter(name -> name != null && !name.isEmpty())
            .toList();
    for (String parent : parents) {
      try {
        if (elsewhere == null) {
          elsewhere =
              Files.createDirectory(
                  Folders.createNew(Path.of(parent), "gpubench-rescued")
                      .resolve(home.getFileName()));
          user.note("warning: the run is being saved in " + elsewhere);
        }
        writeTo(elsewhere);
        return true;
      } catch (IOException e) {
        discardTheCopy();
      }
    }
    return false;
  }

  /** Goes by what the folder holds, since one that has been away may have lost writes. */
  private void writeTo(Path folder) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = folder.resolve(file.getKey());
      if (!Files.isRegularFile(path) || !Arrays.equals(Files.readAllBytes(path), file.getValue())) {
        AtomicFile.replace(path, file.getValue());
      }
    }
  }
}
