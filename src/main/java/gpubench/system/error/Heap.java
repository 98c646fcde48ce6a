package gpubench.system.error;

import gpubench.system.Shell;
import java.nio.file.Path;
import java.util.List;

/**
 * Java's heap, and the advice for a user whose heap is too small.
 *
 * @param presentMib the heap that this JVM has
 * @param largestMib the largest heap that the machine and its container have room for
 * @param addressSpaceMib the limit that ulimit -v sets, or a huge number
 */
public record Heap(long presentMib, long largestMib, long addressSpaceMib) {
  /** Under ulimit -v, the child's heap gets one part in this many. The driver needs the rest. */
  public static final int PARTS_OF_THE_ADDRESS_SPACE = 3;

  private static final int MIB_PER_GIB = 1024;
  private static final int OTHER_OBJECTS_MIB = 128;

  public static Heap ofThisProcess() {
    Limits limits = Limits.ofThisProcess();
    long memory = limits.usableMemoryBytes() >> 20;
    long addresses = limits.addressSpaceBytes().orElse(Long.MAX_VALUE) >> 20;
    return new Heap(Runtime.getRuntime().maxMemory() >> 20, memory / 8 * 7, addresses);
  }

  /**
   * Allocates a table that may be too large for the heap. {@code lower} says how to make it
   * smaller, such as "lower cache_mib".
   */
  public static int[] table(int words, String name, String lower) {
    try {
      return new int[words];
    } catch (OutOfMemoryError _) {
      Heap heap = ofThisProcess();
      long mib = Math.ceilDiv((long) words * Integer.BYTES, 1 << 20);
      // The serial collector keeps a large array in the old generation, two thirds of the heap.
      long needed = mib * 3 / 2 + OTHER_OBJECTS_MIB;
      throw heap.tooSmall(
          name + " takes " + mib + " MiB",
          // If the table alone would have fitted, other tables fill the heap.
          needed > heap.presentMib ? needed : heap.presentMib + needed,
          lower);
    }
  }

  /** Explains an OutOfMemoryError, where it is unknown how much more the work needs. */
  BenchException explain(OutOfMemoryError error) {
    String reason = String.valueOf(error.getMessage());
    if (reason.contains("native thread")) {
      return new OutOfMemoryException(
          "Java cannot start another thread. Raise the limit on processes (ulimit -u, or a"
              + " container's pids limit) or on address space (ulimit -v), or stop other work.");
    }
    return tooSmall(
        "Java ran out of memory",
        Math.max(presentMib + OTHER_OBJECTS_MIB, Math.min(2 * presentMib, largestMib)),
        "give it a smaller pack or fewer files");
  }

  /**
   * Builds the error for work that needs a heap of {@code neededMib}. {@code lower} says how to
   * need less, and starts with a verb in lower case.
   */
  public BenchException tooSmall(String problem, long neededMib, String lower) {
    String cause = String.format("%s. Java's heap has %s MiB.", problem, presentMib);
    if (neededMib > largestMib) {
      return new OutOfMemoryException(
          "%s This machine and its limits leave room for a heap of at most %s MiB, which is too"
              + " little. Use a machine with more memory, or %s.",
          cause, largestMib, lower);
    }
    if (neededMib > addressSpaceMib / PARTS_OF_THE_ADDRESS_SPACE) {
      return new OutOfMemoryException(
          "%s The limit of %s MiB of address space (ulimit -v) leaves too little room for more."
              + " Raise that limit to at least %s MiB, or %s.",
          cause, addressSpaceMib, neededMib * PARTS_OF_THE_ADDRESS_SPACE, lower);
    }
    // Some collectors keep a few percent of -Xmx for themselves.
    long gib = Math.ceilDiv(neededMib + neededMib / 16, MIB_PER_GIB);
    String option = "-Xmx" + (gib * MIB_PER_GIB <= largestMib ? gib + "g" : largestMib + "m");
    return new OutOfMemoryException("%s Either %s, or %s", cause, lower, howToPass(option));
  }

  /**
   * The advised command names this JVM and this jar, so it also works for a user of the scripts or
   * the bundle.
   */
  private static String howToPass(String option) {
    if (System.getenv().getOrDefault("_JAVA_OPTIONS", "").contains("-Xmx")) {
      return "put " + option + " into _JAVA_OPTIONS, which overrides Java's command line.";
    }
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    return "give the same arguments to: "
        + Shell.words(List.of(java.toString(), option, "-jar", jar.toString()));
  }
}
