package gpubench.results;

import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.system.error.BenchException;
import gpubench.system.error.WrongResultsException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A gate's verdict. A vector counts as passed when it was right in every launch. {@code notChecked}
 * names each check that the pack rules out and each part of its vectors that was not compared, with
 * the reason.
 */
public record GateResult(
    int passed, int total, List<Check> checks, Map<String, String> notChecked) {
  public static final String CACHE_CHECK = "cache check";
  public static final String DATASET_CHECK = "dataset self-test";

  /**
   * Returns the name in {@code notChecked} of a size that was asked for and that nothing can check.
   */
  public static String nameOfSize(int datasetMib) {
    return "hashes at " + datasetMib + " MiB";
  }

  /** Returns the same verdict, with one more thing named as not checked. */
  public GateResult withNotChecked(String name, String reason) {
    Map<String, String> all = new LinkedHashMap<>(notChecked);
    all.put(name, reason);
    return new GateResult(passed, total, checks, all);
  }

  /** One line of the gate. */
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
    return "Vectors: "
        + passed
        + " of "
        + total
        + " passed."
        + (notChecked.isEmpty()
            ? ""
            : " Not part of the gate: "
                + String.join(", ", new TreeSet<>(notChecked.keySet()))
                + ".");
  }

  public List<String> lines() {
    Check overall = new Check("OVERALL", ok(), passed + "/" + total);
    return Stream.concat(
            notChecked.entrySet().stream()
                .map(check -> check.getKey() + ": n/a (" + check.getValue() + ")"),
            Stream.concat(checks.stream(), Stream.of(overall)).map(Check::line))
        .toList();
  }

  /** Whether the stored cache was right, which is a test of the memory and not of the kernel. */
  public boolean cacheIntact() {
    return checks.stream().allMatch(check -> check.ok() || !check.name().startsWith(CACHE_CHECK));
  }

  /** Whether the stored dataset was right as well. */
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

  public BenchException refusal(Pack pack) {
    return new WrongResultsException(
        "pack %s fails the gate: %s. If the pack is your own or was edited, check its kernel,"
            + " manifest and vectors; if not, the device or its compiler is at fault.%s",
        pack.name(), firstFailure().orElseThrow(), hints(pack));
  }

  private static String hints(Pack pack) {
    String vectors =
        pack.spec().commands().containsKey(PackSpec.REFERENCE)
            ? " Its reference may be what is wrong"
                + (pack.vectors().lackHashes()
                    ? "."
                    : ", or its stored vectors, which 'pack vectors' renews.")
            : pack.algorithm().isEmpty() && !pack.changes().isEmpty()
                ? " With no reference, its vectors cannot follow --set."
                : "";
    return vectors
        + (pack.guarantees(Guarantee.KNOWN_ARGUMENTS)
            ? ""
            : " Threads that share memory with no barrier are right only where they run in"
                + " lockstep, and never on a CPU.");
  }
}
