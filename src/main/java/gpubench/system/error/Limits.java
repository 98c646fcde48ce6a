package gpubench.system.error;

import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * The limits that ulimit and cgroups put on this process and its children. A program that meets
 * such a limit reports only a symptom, such as "out of memory" on a machine with plenty. {@link
 * #explain} names the limit behind the symptom.
 *
 * @param root the folder that holds proc and sys, which is "/" except in tests
 */
public record Limits(Path root) {
  private static final String CURE = "Raise that limit, or use a machine or job without it.";
  private static final String ADDRESS_SPACE = "Max address space";
  private static final String DATA_SIZE = "Max data size";
  private static final String NO_THREAD =
      "native thread|pthread.create|PTHREAD ERROR|temporarily unavailable";
  private static final Pattern NO_THREAD_SYMPTOM = Pattern.compile(NO_THREAD);
  // A thread's stack takes address space too.
  private static final Pattern NO_MEMORY_SYMPTOM =
      Pattern.compile(
          "(?i)out.?of.?(host.)?memory|insufficient memory|bad_alloc|cannot allocate memory"
              + "|could not (reserve|allocate)|(failed|refuses) to map|"
              + NO_THREAD);
  // Below these, drivers and compilers fail in many ways, few of which say why.
  private static final long FEW_FILES = 64;
  private static final long SMALL_FILE_BYTES = 4 << 20;
  // Nearly every machine limits its processes, but a limit above this is hardly ever reached.
  private static final long MANY_THREADS = 16_384;

  public static Limits ofThisProcess() {
    return new Limits(Path.of("/"));
  }

  /** Returns the most memory that one process may map, whether or not it uses that memory. */
  public OptionalLong addressSpaceBytes() {
    return ulimit(ADDRESS_SPACE);
  }

  public OptionalLong cpuSeconds() {
    return ulimit("Max cpu time");
  }

  /** Returns the machine's memory, or the container's or job's limit if that is less. */
  long usableMemoryBytes() {
    OptionalLong kib = Folders.systemNumber(root.resolve("proc/meminfo"), "MemTotal:");
    long installed = kib.isPresent() ? kib.getAsLong() << 10 : Long.MAX_VALUE;
    return Math.min(installed, memoryBytes().orElse(Long.MAX_VALUE));
  }

  /** Returns the most memory that the container or job may use. */
  public OptionalLong memoryBytes() {
    return leastInCgroups("memory", "memory.max", "memory.limit_in_bytes");
  }

  /**
   * Returns sentences that name the limits which could have caused an error with that text, and the
   * cure. Returns nothing if there is no such limit, or if the text names a limit already.
   */
  public Optional<String> explain(String errorText) {
    if (errorText.contains(CURE)) {
      return Optional.empty();
    }
    List<String> limits = new ArrayList<>();
    if (NO_MEMORY_SYMPTOM.matcher(errorText).find()) {
      addressSpaceBytes()
          .ifPresent(bytes -> limits.add((bytes >> 20) + " MiB of address space (ulimit -v)"));
      ulimit(DATA_SIZE).ifPresent(bytes -> limits.add((bytes >> 20) + " MiB of data (ulimit -d)"));
    }
    if (NO_THREAD_SYMPTOM.matcher(errorText).find()) {
      long ofTheUser = ulimit("Max processes").orElse(Long.MAX_VALUE);
      long ofTheJob = leastInCgroups("pids", "pids.max").orElse(Long.MAX_VALUE);
      if (Math.min(ofTheUser, ofTheJob) <= MANY_THREADS) {
        limits.add(
            ofTheUser <= ofTheJob
                ? ofTheUser + " threads for each user (ulimit -u)"
                : ofTheJob + " threads for the container or job (pids.max)");
      }
    }
    long files = ulimit("Max open files").orElse(Long.MAX_VALUE);
    if (files < FEW_FILES || (files < Long.MAX_VALUE && errorText.contains("many open files"))) {
      limits.add(files + " open files (ulimit -n)");
    }
    long fileBytes = ulimit("Max file size").orElse(Long.MAX_VALUE);
    if (fileBytes < SMALL_FILE_BYTES
        || (fileBytes < Long.MAX_VALUE && errorText.contains("File too large"))) {
      limits.add((fileBytes >> 10) + " KiB in one file (ulimit -f)");
    }
    if (limits.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        "The likeliest cause is the limit of " + String.join(", or of ", limits) + ". " + CURE);
  }

  /**
   * Returns the folders of this process's cgroup and of each one above it, since the limits of all
   * of them apply. A Slurm job's cgroup lies several levels down.
   */
  public List<Path> cgroups(String controller) {
    Path mount = root.resolve("sys/fs/cgroup");
    String memberships = Folders.systemValue(root.resolve("proc/self/cgroup"));
    List<Path> folders = new ArrayList<>();
    // Version 2 has one tree, whose line names no controller. Version 1 has a tree for each.
    for (String tree : List.of("", controller)) {
      Path folder = mount.resolve(tree);
      folders.add(folder);
      Matcher own = Pattern.compile("(?m)^\\d+:" + tree + ":/([ -~]+)$").matcher(memberships);
      if (own.find()) {
        for (Path name : Path.of(own.group(1))) {
          folder = folder.resolve(name);
          folders.add(folder);
        }
      }
    }
    return folders;
  }

  private OptionalLong leastInCgroups(String controller, String... files) {
    LongStream.Builder limits = LongStream.builder();
    for (Path cgroup : cgroups(controller)) {
      for (String file : files) {
        Folders.systemNumber(cgroup.resolve(file), "").ifPresent(limits);
      }
    }
    return limits.build().min();
  }

  /** Returns the soft limit, which is the one in force. */
  private OptionalLong ulimit(String name) {
    return Folders.systemNumber(root.resolve("proc/self/limits"), name);
  }
}
