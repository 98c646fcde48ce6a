package gpubench.results.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import gpubench.device.DeviceInfo;
import gpubench.device.KernelResources;
import gpubench.stats.Ratio;
import gpubench.system.error.RegressionException;
import gpubench.system.error.UnclearException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The answer of the command {@code guard}: whether NEW computes the same hashes as OLD, and whether
 * it is slower.
 *
 * @param conclusion the reason for the verdict, in sentences
 * @param relative NEW's rate over OLD's, once there have been enough turns for an interval
 * @param comparedHashes the nonces that both kernels were given
 * @param comparedHits the hits among them, if a found list allowed no more than hits to be compared
 */
public record GuardResult(
    Verdict verdict,
    String conclusion,
    @Nullable Relative relative,
    long comparedHashes,
    @Nullable Long comparedHits,
    List<Difference> differences,
    @Nullable Compiled old,
    @JsonProperty("new") @Nullable Compiled changed,
    DeviceInfo device) {
  @EnumNaming(KebabCaseStrategy.class)
  public enum Verdict {
    OK,
    WRONG,
    SLOWER,
    UNCLEAR;

    /** {@code threshold} is the share by which NEW may be slower. */
    public static Verdict of(Ratio ratio, double threshold) {
      if (ratio.low() > 1 - threshold) {
        return OK;
      }
      return ratio.ratio() < 1 - threshold && ratio.high() < 1 ? SLOWER : UNCLEAR;
    }
  }

  /** The median ratio of that many pairs of turns, and its interval. */
  public record Relative(@JsonUnwrapped Ratio median, boolean inTurns, int pairs) {}

  /**
   * A nonce on which the two kernels disagree.
   *
   * @param old OLD's hash in hex. For a found list, it says whether the nonce was listed.
   * @param reference the CPU reference's hash, if either pack has a reference
   * @param finding which side the reference contradicts, and whether a small launch repeats it
   * @param command the command that prints the hash of the side that is wrong, or else of NEW
   */
  public record Difference(
      String header,
      String nonce,
      String old,
      @JsonProperty("new") String changed,
      @Nullable String reference,
      String finding,
      String command) {}

  /** One pack's hash kernel. Only CUDA's compilers tell the {@code resources}. */
  public record Compiled(
      String pack,
      String sha256,
      double compileMs,
      @JsonUnwrapped @Nullable KernelResources resources) {}

  /** Returns a table, the conclusion and any differences, as Markdown. */
  public List<String> lines() {
    String speed =
        relative == null
            ? "not measured"
            : relative.median.inWords()
                + " (99% interval "
                + relative.median.intervalInWords()
                + ")";
    String hits = comparedHits == null ? "" : ", by their " + comparedHits + " hits alone";
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("verdict", Text.word(verdict)));
    rows.add(List.of("NEW's rate over OLD's", speed));
    rows.add(List.of("hashes compared", String.format("%,d", comparedHashes) + hits));
    rows.add(
        List.of(
            "CUDA registers",
            change(side -> side.resources == null ? null : side.resources.registers(), "")));
    rows.add(
        List.of(
            "CUDA spills",
            change(side -> side.resources == null ? null : side.resources.spillBytes(), " bytes")));
    rows.add(List.of("compile time", change(side -> (int) Math.round(side.compileMs), " ms")));
    rows.add(List.of("device", device.title()));
    List<String> lines = new ArrayList<>(Markdown.table(rows));
    lines.add("");
    lines.add(Markdown.escaped(Text.oneLine(conclusion)));
    for (Difference each : differences.stream().limit(1).toList()) {
      lines.addAll(
          List.of(
              "",
              "    header:    " + each.header,
              "    nonce:     0x" + each.nonce,
              "    OLD:       " + each.old,
              "    NEW:       " + each.changed));
      if (each.reference != null) {
        lines.add("    reference: " + each.reference);
      }
      lines.addAll(
          List.of(
              "",
              Markdown.escaped(each.finding) + " To repeat it:",
              "",
              "    " + Text.oneLine(each.command)));
    }
    return lines;
  }

  /** Throws the error that sets the exit status, unless the verdict is ok. */
  public void requireOk() {
    switch (verdict) {
      case OK -> {}
      case WRONG ->
          throw new WrongResultsException(
              "the verdict is 'wrong'. Correct the kernel that is at fault.");
      case SLOWER ->
          throw new RegressionException(
              "the verdict is 'slower'. If that is acceptable, raise --threshold.");
      case UNCLEAR ->
          throw new UnclearException(
              "the verdict is 'unclear', for the reason above. More --seconds or a quieter machine"
                  + " may settle it.");
    }
  }

  private String change(Function<Compiled, @Nullable Integer> figure, String unit) {
    Integer before = old == null ? null : figure.apply(old);
    Integer after = changed == null ? null : figure.apply(changed);
    if (before == null || after == null) {
      return "n/a";
    }
    return before.equals(after)
        ? after + unit + ", unchanged"
        : "from " + before + " to " + after + unit;
  }
}
