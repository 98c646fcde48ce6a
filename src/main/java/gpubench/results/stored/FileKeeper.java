package gpubench.results.stored;

import gpubench.system.Folders;
import gpubench.system.Patience;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.FileTrouble;
import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a folder on the disk up to date with files that it holds in memory.
 *
 * <p>The <i>destination</i> is the folder under --out. While the destination cannot be written,
 * because its disk is full or away, the files are <i>rescued</i>: the keeper writes all of them to
 * a folder on another disk. That copy is deleted as soon as the destination takes the files again.
 */
final class FileKeeper {
  private static final String RESCUED = "gpubench-rescued";

  // The home folder outlives a reboot and a Slurm job, but often shares its full disk with --out.
  // /dev/shm lies in memory. The fleet's host.sh looks in the same places.
  private static final List<Path> RESCUE_PARENTS = List.of(Folders.home(), Path.of("/dev/shm"));

  private final Path destination;
  private final String noun;
  private final Progress user;
  private final List<Path> rescueParents;
  private final Duration patience;

  private final Map<String, byte[]> files = new LinkedHashMap<>();
  // These are never written to the destination, which has them already: they may be the user's.
  private final Set<String> foundInPlace = new HashSet<>();
  private final Set<String> changed = new HashSet<>();
  private final Set<String> removed = new HashSet<>();

  private @Nullable Long failingSince;
  private volatile @Nullable Path rescued;
  private boolean closed;

  FileKeeper(Path destination, String noun, Progress user) {
    this(destination, noun, user, RESCUE_PARENTS, Patience.forAFileSystem());
  }

  FileKeeper(
      Path destination, String noun, Progress user, List<Path> rescueParents, Duration patience) {
    this.destination = destination;
    this.noun = noun;
    this.user = user;
    this.rescueParents = rescueParents;
    this.patience = patience;
  }

  Path path() {
    return Objects.requireNonNullElse(rescued, destination);
  }

  boolean isRescued() {
    return rescued != null;
  }

  /** The files are written in the order of their latest changes. */
  synchronized void put(String name, byte[] content) {
    files.remove(name);
    files.put(name, content);
    changed.add(name);
    removed.remove(name);
    foundInPlace.remove(name);
  }

  /** Remembers a file that is at the destination already, for the checksums and for a rescue. */
  synchronized void remember(String name, byte[] content) {
    files.put(name, content);
    foundInPlace.add(name);
  }

  synchronized void remove(String name) {
    files.remove(name);
    removed.add(name);
  }

  /** Returns the files whose names start with the prefix, by the rest of their names. */
  synchronized SortedMap<String, byte[]> filesUnder(String prefix) {
    SortedMap<String, byte[]> under = new TreeMap<>();
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      if (file.getKey().startsWith(prefix)) {
        under.put(file.getKey().substring(prefix.length()), file.getValue());
      }
    }
    return under;
  }

  /** Tries once, so that no measurement waits for the disk. */
  synchronized void save() {
    try {
      writeInPlace();
    } catch (IOException e) {
      if (failingSince == null) {
        failingSince = System.nanoTime();
        user.note("warning: " + cannotWrite(e) + " The " + noun + " goes on, and tries again.");
      } else if (isRescued() || patienceLeft().isNegative()) {
        rescue();
      }
    }
  }

  /**
   * Saves at the destination, or else rescues the files at once. Returns empty if the files are at
   * the destination, and otherwise an error that says where they are.
   */
  synchronized Optional<BenchException> saveSomewhere() {
    try {
      writeInPlace();
      return Optional.empty();
    } catch (IOException e) {
      failingSince = Objects.requireNonNullElse(failingSince, System.nanoTime());
      String where =
          rescue()
              ? " The " + noun + " is saved in " + rescued + " instead. Copy it to a safe place."
              : " No other folder took the %s either. Free some space in your home folder."
                  .formatted(noun);
      return Optional.of(new StoppedException(cannotWrite(e) + where));
    }
  }

  /**
   * Saves for the last time, and retries the destination until the timeout has passed since its
   * first failure. Then fails with an error that says where the files are.
   */
  synchronized void close() {
    Optional<BenchException> notInPlace = saveSomewhere();
    try {
      if (notInPlace.isPresent()) {
        Patience.retry(patienceLeft(), this::writeInPlace);
      }
    } catch (IOException _) {
      throw notInPlace.orElseThrow();
    } finally {
      // From now on nothing is written, so that no late thread spoils the checksums.
      closed = true;
    }
  }

  /** Makes the next save compare every file under the prefix with what the disk holds. */
  synchronized void recheck(String prefix) {
    files.keySet().stream().filter(name -> name.startsWith(prefix)).forEach(changed::add);
  }

  private String cannotWrite(IOException cause) {
    return FileTrouble.explain("cannot write to " + destination, cause);
  }

  private Duration patienceLeft() {
    return failingSince == null ? patience : patience.minusNanos(System.nanoTime() - failingSince);
  }

  private void writeInPlace() throws IOException {
    if (closed) {
      return;
    }
    try {
      writeTo(destination, name -> changed.contains(name) && !foundInPlace.contains(name));
    } catch (IOException e) {
      // A folder that has been away may have lost earlier writes.
      recheck("");
      throw e;
    }
    changed.clear();
    removed.clear();
    failingSince = null;
    discardTheCopy();
  }

  private boolean rescue() {
    if (rescued != null && tryToWrite(rescued)) {
      return true;
    }
    for (Path parent : rescueParents) {
      try {
        // A fleet's job finds the copy by this name.
        String job = System.getenv().getOrDefault("GPUBENCH_JOB", "");
        Path holder = Folders.createNew(parent, job.isEmpty() ? RESCUED : RESCUED + "-" + job);
        Path copy = holder.resolve(destination.toAbsolutePath().normalize().getFileName());
        if (copy.toFile().mkdir() && tryToWrite(copy)) {
          // An earlier copy, whose own disk has filled since, is given up only now.
          discardTheCopy();
          rescued = copy;
          user.note("warning: the " + noun + " is being saved in " + copy);
          return true;
        }
        Folders.discard(holder);
      } catch (IOException _) {
        // The next disk may have room.
      }
    }
    return false;
  }

  private boolean tryToWrite(Path copy) {
    try {
      writeTo(copy, _ -> true);
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private void discardTheCopy() {
    if (rescued != null) {
      Folders.discard(rescued.resolveSibling(""));
      rescued = null;
    }
  }

  private void writeTo(Path folder, Predicate<String> isDue) throws IOException {
    for (String name : removed) {
      Files.deleteIfExists(folder.resolve(name));
    }
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = folder.resolve(file.getKey());
      if (isDue.test(file.getKey()) && !holds(path, file.getValue())) {
        createBelow(folder, Path.of(file.getKey()).getParent());
        Folders.replaceFile(path, file.getValue());
      }
    }
  }

  /**
   * Makes only subfolders. If the folder itself is missing, its disk may be unmounted, and making
   * it again would write to the disk under the mount point.
   */
  private static void createBelow(Path folder, @Nullable Path subfolder) throws IOException {
    if (subfolder != null && !Files.isDirectory(folder.resolve(subfolder))) {
      createBelow(folder, subfolder.getParent());
      Files.createDirectory(folder.resolve(subfolder));
    }
  }

  private static boolean holds(Path file, byte[] content) throws IOException {
    return Files.isRegularFile(file) && Arrays.equals(Files.readAllBytes(file), content);
  }
}
