package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Ceiling;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The result of the inline kernel, which recomputes the dataset instead of reading it. */
public record InlineResult(GatedShortcut inline) implements StepResult {
  public static final String NAME = "inline";

  public record GatedShortcut(
      @JsonUnwrapped Outcome<Shortcut> shortcut, @Nullable GateResult gate) {}

  /**
   * The inline kernel's rate, and its ratio to the honest kernel's. The honest rate is that of
   * batches which took turns with the inline ones, and not the raw run's.
   */
  public record Shortcut(
      double mhashPerS,
      double honestMhashPerS,
      double ratio,
      int checkedHashes,
      @Nullable String checkedBy,
      @Nullable Double errorBound,
      @Nullable String doubtful,
      Rate inlineBatches,
      Rate honestBatches) {
    public static Shortcut of(Rate inline, Rate honest) {
      return new Shortcut(
          inline.mhashPerS(),
          honest.mhashPerS(),
          inline.mhashPerS() / honest.mhashPerS(),
          inline.checks().checkedHashes() + honest.checks().checkedHashes(),
          inline.checks().checkedBy(),
          inline.checks().errorBound(),
          inline.caveats().doubtful(),
          inline,
          honest);
    }

    /**
     * Says why a ratio to the honest kernel does not show whether a shortcut pays, if it does not.
     * The ratio describes the hash only if the honest kernel is near its ceiling, and otherwise
     * shows how well each kernel was written. So it must stay on its side of {@code breakEven} even
     * if either kernel gained the whole factor by which the honest one falls short of the ceiling.
     */
    static Optional<String> whyNoVerdict(Run run, double ratio, double breakEven) {
      Ceiling ceiling = run.rate().filter(Rate::isTrusted).flatMap(Rate::probed).orElse(null);
      if (ceiling == null || ceiling.fraction() <= 0 || ceiling.missedTheLimit()) {
        return Optional.of(
            "the run has no usable ceiling to tell how much faster the honest kernel could be");
      }
      double distance = Math.max(ratio / breakEven, breakEven / ratio);
      if (ceiling.isFarAboveTheKernel() || distance * ceiling.fraction() < 1) {
        String share = Text.fixed(100 * ceiling.fraction(), 0) + "% of its ceiling";
        return Optional.of(
            "the honest kernel reaches only "
                + share
                + ", and faster kernels could change the ratio");
      }
      return Optional.empty();
    }

    String ratioText() {
      return Text.fixed(ratio, 3) + ratioMark();
    }

    String ratioMark() {
      return Rate.mark(inlineBatches, honestBatches);
    }
  }

  public static InlineResult of(Outcome<Shortcut> shortcut, @Nullable GateResult gate) {
    return new InlineResult(new GatedShortcut(shortcut, gate));
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    Outcome<Shortcut> outcome = inline.shortcut;
    Shortcut found = outcome.value();
    Metric rate = Metric.of(Tag.INLINE_RATE, null);
    Metric ratio = Metric.of(Tag.INLINE_RATIO, null);
    if (found != null && found.ratio() > 0) {
      Rate batches = found.inlineBatches();
      out.add(new Description.TimedRate(NAME, batches, false));
      out.add(new Description.TimedRate("honest beside inline", found.honestBatches(), true));
      rate = Metric.of(Tag.INLINE_RATE, found.mhashPerS()).from(batches);
      ratio = Metric.of(Tag.INLINE_RATIO, found.ratio()).from(batches).marked(found.ratioMark());
      ratio = ratio.saying(verdict(found, run));
      if (found.ratio() > 1 && found.ratioMark().isEmpty()) {
        String doubt =
            batches.isClearlyAbove(found.honestBatches())
                ? Shortcut.whyNoVerdict(run, found.ratio(), 1).orElse(null)
                : "the two timings are too close or too noisy";
        out.add(new Description.WinningShortcut("recomputing the dataset", found.ratio(), doubt));
      }
    } else if (outcome.isWrong()) {
      ratio = ratio.saying("The shortcut has no ratio, since its kernel gave wrong hashes.");
    }
    String cell = outcome.cell(each -> Text.rate(each.mhashPerS) + Rate.mark(each.inlineBatches));
    out.add(rate.shownAs(cell));
    out.add(ratio.shownAs(outcome.cell(Shortcut::ratioText)));
  }

  @Override
  public void check(Run run, FigureCheck check) {
    Shortcut stored = inline.shortcut.value();
    if (stored != null) {
      Shortcut derived = Shortcut.of(stored.inlineBatches(), stored.honestBatches());
      check.rate("inline.inline_batches", stored.inlineBatches());
      check.rate("inline.honest_batches", stored.honestBatches());
      check.same("inline.mhash_per_s", stored.mhashPerS(), derived.mhashPerS());
      check.same("inline.honest_mhash_per_s", stored.honestMhashPerS(), derived.honestMhashPerS());
      check.same("inline.ratio", stored.ratio(), derived.ratio());
    }
  }

  @Override
  public void write(StepFiles files) {
    files.addGate("inline.txt", inline.gate);
    files.addFigures("inline.txt", inline.shortcut);
  }

  private static String verdict(Shortcut found, Run run) {
    String share = found.ratioText() + " of the honest rate";
    String ratio = "The shortcut of recomputing the dataset reaches " + share;
    if (!found.ratioMark().isEmpty()) {
      return ratio + ".";
    }
    boolean pays = found.honestBatches().isClearlyAbove(found.inlineBatches());
    if (!pays && !found.inlineBatches().isClearlyAbove(found.honestBatches())) {
      return ratio + ". The timings are too close or too noisy to tell which kernel is faster.";
    }
    return Shortcut.whyNoVerdict(run, found.ratio(), 1)
        .map(why -> ratio + ". This does not show whether storing it pays, because " + why + ".")
        .orElse(ratio + (pays ? ", so storing it pays." : ", so storing it does not pay."));
  }
}
