package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Description;
import gpubench.results.Figure;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Headroom;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.results.Trait;
import gpubench.text.Text;
import org.jspecify.annotations.Nullable;

/** The inline kernel's gate, and its rate beside the honest one. */
public record InlineResult(GatedShortcut inline) implements StepResult {
  public static final String NAME = "inline";

  private static final String RATIO = "inline / honest";

  public record GatedShortcut(
      @JsonUnwrapped Outcome<Shortcut> shortcut, @Nullable GateResult gate) {}

  public static InlineResult of(Outcome<Shortcut> shortcut, @Nullable GateResult gate) {
    return new InlineResult(new GatedShortcut(shortcut, gate));
  }

  @Override
  public void describe(Run run, Description out) {
    Outcome<Shortcut> outcome = inline.shortcut();
    out.cell(
        8,
        "inline Mhash/s",
        outcome.cell(found -> Text.rate(found.mhashPerS()) + Rate.mark(found.inlineBatches())));
    out.cell(9, RATIO, outcome.cell(found -> Text.fixed(found.ratio(), 3) + found.ratioMark()));
    out.column(
        RATIO,
        outcome
            .figures()
            .map(found -> found.ratioMark().isEmpty() ? found.ratio() : 0.0)
            .orElse(0.0),
        3);
    outcome
        .figures()
        .filter(found -> found.ratio() > 0)
        .ifPresent(
            found -> {
              Rate batches = found.inlineBatches();
              out.rates.put(NAME, batches);
              out.rates.put("honest beside inline", found.honestBatches());
              out.honestRates.add(found.honestBatches());
              out.figures.add(
                  Figure.beside(batches, NAME, "Mhash/s", found.mhashPerS()).guarding());
              out.figures.add(
                  Figure.beside(batches, RATIO, "", found.ratio()).marked(found.ratioMark()));
              out.findings.add(verdict(found, run));
              out.trait(
                  Trait.INLINE_RATIO,
                  found.ratio(),
                  ratio -> Text.figure(ratio, 3),
                  found.ratioMark());
            });
    if (outcome.isWrong()) {
      out.findings.add("The shortcut has no ratio, since its kernel gave wrong hashes.");
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    inline
        .shortcut()
        .figures()
        .ifPresent(
            stored -> {
              Shortcut derived = Shortcut.of(stored.inlineBatches(), stored.honestBatches());
              check.rate("inline.inline_batches", Outcome.of(stored.inlineBatches()));
              check.rate("inline.honest_batches", Outcome.of(stored.honestBatches()));
              check.same("inline.mhash_per_s", stored.mhashPerS(), derived.mhashPerS());
              check.same(
                  "inline.honest_mhash_per_s", stored.honestMhashPerS(), derived.honestMhashPerS());
              check.same("inline.ratio", stored.ratio(), derived.ratio());
            });
  }

  @Override
  public void write(StepFiles files) {
    files.addGate("inline.txt", inline.gate());
    files.addFigures("inline.txt", inline.shortcut());
  }

  private static String verdict(Shortcut found, Run run) {
    String ratio =
        "The shortcut of recomputing the dataset reaches "
            + Text.fixed(found.ratio(), 3)
            + found.ratioMark()
            + " of the honest rate";
    if (!found.ratioMark().isEmpty()) {
      return ratio + ".";
    }
    boolean pays = found.honestBatches().isClearlyAbove(found.inlineBatches());
    if (!pays && !found.inlineBatches().isClearlyAbove(found.honestBatches())) {
      return ratio + ". The timings are too close or too noisy to tell which kernel is faster.";
    }
    return Headroom.whyNoVerdict(run, found.ratio(), 1)
        .map(why -> ratio + ". This does not show whether storing it pays, because " + why + ".")
        .orElse(ratio + (pays ? ", so storing it pays." : ", so storing it does not pay."));
  }
}
