package gpubench.results;

import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.WrongResultsException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The verdict of the <i>gate</i>, the checks that a kernel must pass before it is timed.
 *
 * @param passed how many test vectors were right in every launch
 * @param notChecked the checks that the pack makes impossible, each with the reason
 */
public record GateResult(
    int passed, int total, List<Check> checks, Map<String, String> notChecked) {
  private static final Pattern SHARED_MEMORY = Pattern.compile("__shared__|\\b(__)?local\\b");
  public static final String CACHE_CHECK = "cache check";
  public static final String DATASET_CHECK = "dataset self-test";

  public static final String OTHER_PARAMETERS = "vectors for other parameters";

  /** Begins the detail of a check that failed only because it had nothing to compare with. */
  public static final String NO_LOW_HASH = "no known hash is low enough for this list";

  /** Returns the name of the check of a buffer whose sha256 the manifest gives. */
  public static String nameOfPin(String buffer) {
    return DATASET_CHECK + " of buffer " + buffer;
  }

  /** Returns the key in {@code notChecked} for a dataset size that nothing can check. */
  public static String nameOfSize(int datasetMib) {
    return "hashes at " + datasetMib + " MiB";
  }

  public GateResult withNotChecked(String name, String reason) {
    Map<String, String> all = new LinkedHashMap<>(notChecked);
    all.put(name, reason);
    return new GateResult(passed, total, checks, all);
  }

  /** Adds the gate of the same pack with other parameters, such as "height=5". */
  public GateResult plus(GateResult other, String parameters) {
    List<Check> all = new ArrayList<>(checks);
    other.checks.forEach(
        check -> all.add(new Check(check.name + " with " + parameters, check.ok, check.detail)));
    Map<String, String> left = new LinkedHashMap<>(notChecked);
    left.remove(OTHER_PARAMETERS);
    return new GateResult(passed + other.passed, total + other.total, all, left);
  }

  /** One check, which is one line of the gate's output. */
  public record Check(String name, boolean ok, String detail) {
    public static Check of(String name, Optional<String> difference, String onSuccess) {
      return new Check(name, difference.isEmpty(), difference.orElse(onSuccess));
    }

    String line() {
      return name + (ok ? ": PASS (" : ": FAIL (") + detail + ")";
    }
  }

  public boolean ok() {
    return passed == total && checks.stream().allMatch(Check::ok);
  }

  /** Returns the summary's sentences on the vectors. */
  String inWords() {
    String vectors = "Vectors: " + passed + " of " + total + " passed.";
    String others = String.join(", ", new TreeSet<>(notChecked.keySet()));
    return notChecked.isEmpty() ? vectors : vectors + " Not part of the gate: " + others + ".";
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    notChecked.forEach((name, reason) -> lines.add(name + ": n/a (" + reason + ")"));
    checks.forEach(check -> lines.add(check.line()));
    lines.add(new Check("OVERALL", ok(), passed + "/" + total).line());
    return lines;
  }

  /** Whether the pack's cache table was right. That tests the memory, and not the hash kernel. */
  public boolean cacheIntact() {
    return checks.stream().allMatch(check -> check.ok() || !check.name().startsWith(CACHE_CHECK));
  }

  /** Whether both the pack's cache table and its dataset were right. */
  public boolean tablesIntact() {
    return cacheIntact()
        && checks.stream().allMatch(check -> check.ok() || !check.name().startsWith(DATASET_CHECK));
  }

  public Optional<String> firstFailure() {
    return checks.stream().filter(check -> !check.ok()).findFirst().map(Check::line);
  }

  public void requirePassed(Pack pack) {
    if (!ok()) {
      throw refusal(pack);
    }
  }

  /** Whether the gate failed only because no known hash could be shown by the kernel's list. */
  public boolean lacksLowHashes() {
    return !ok()
        && checks.stream().allMatch(check -> check.ok || check.detail.startsWith(NO_LOW_HASH));
  }

  /** Returns the error for a failed gate whose cause is known. {@code cause} is whole sentences. */
  public BenchException refusal(Pack pack, String cause) {
    return new WrongResultsException(
        "pack %s fails the gate: %s. %s",
        pack.nameAndFolder(), firstFailure().orElseThrow(), cause);
  }

  public BenchException refusal(Pack pack) {
    if (lacksLowHashes()) {
      return new BadInputException(
          "pack %s cannot be checked: %s.", pack.nameAndFolder(), firstFailure().orElseThrow());
    }
    String general =
        "If the pack is your own or was edited, check its kernel, manifest and vectors; if not, the"
            + " device or its compiler is at fault.";
    return refusal(pack, general + hintsAbout(pack));
  }

  /** Returns sentences on what else may be at fault in such a pack, each after a space. */
  public static String hintsAbout(Pack pack) {
    String vectors = "";
    if (pack.spec().commands().containsKey(PackSpec.REFERENCE)) {
      String orVectors = ", or its stored vectors, which 'pack vectors' renews.";
      vectors =
          " Its reference may be what is wrong" + (pack.vectors().lackHashes() ? "." : orVectors);
    } else if (pack.algorithm().isEmpty() && !pack.changes().isEmpty()) {
      vectors = " With no reference, its vectors cannot follow --set.";
    }
    String lockstep =
        " Threads that share memory with no barrier are right only where they run in lockstep, and"
            + " never on a CPU.";
    boolean sharesMemory = pack.mentions(SHARED_MEMORY);
    return sharesMemory && !pack.guarantees(Guarantee.KNOWN_ARGUMENTS)
        ? vectors + lockstep
        : vectors;
  }
}
