package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of the inline kernel, which recomputes the dataset instead of reading it. */
public record InlineResult(GatedShortcut inline) implements StepResult {
  public static final String NAME = "inline";

  public record GatedShortcut(
      @JsonUnwrapped Outcome<Shortcut> shortcut, @Nullable GateResult gate) {}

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
    } else if (outcome.isWrong()) {
      ratio = ratio.saying("The shortcut has no ratio, since its kernel gave wrong hashes.");
    }
    out.add(rate.shownAs(outcome.cell(Shortcut::rateText)));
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
    String ratio =
        "The shortcut of recomputing the dataset reaches "
            + found.ratioText()
            + " of the honest rate";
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
