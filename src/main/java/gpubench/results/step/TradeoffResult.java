package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Answer;
import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Question;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The points of {@code --stored}, which a run without that option does not have. */
public record TradeoffResult(@Nullable List<StoredShare> tradeoff) implements StepResult {
  private static final Curve.Chart CHART =
      new Curve.Chart(
          Curve.Kind.LINEAR,
          "Storing part of the dataset",
          "Dashed: the model, in which a hit costs an honest read and a miss an inline one.",
          "MiB held, with the cache",
          "share of the honest rate",
          List.of());

  public record StoredShare(
      double storedPercent,
      @JsonUnwrapped Outcome<TradeoffPoint> point,
      @Nullable GateResult gate) {
    public static StoredShare of(int ppm, Outcome<TradeoffPoint> point, @Nullable GateResult gate) {
      return new StoredShare(ppm / 1e4, point, gate);
    }
  }

  public static String nameOf(double percent) {
    return Text.plain(percent, 4) + "% stored";
  }

  public TradeoffResult with(StoredShare entry) {
    return new TradeoffResult(
        entries().stream()
            .map(old -> old.storedPercent == entry.storedPercent ? entry : old)
            .toList());
  }

  public boolean isPending(int ppm) {
    return entries().stream()
        .anyMatch(entry -> entry.storedPercent == ppm / 1e4 && entry.point.isPending());
  }

  @Override
  public void describe(Run run, Description out) {
    List<TradeoffPoint> trusted = new ArrayList<>();
    for (StoredShare entry : entries()) {
      String name = nameOf(entry.storedPercent);
      entry
          .point
          .figures()
          .filter(point -> point.ratio() > 0)
          .ifPresent(
              point -> {
                out.rate(name, point.partialBatches());
                out.rates.put("honest beside " + name, point.honestBatches());
                out.honestRates.add(point.honestBatches());
                if (point.ratioMark().isEmpty()) {
                  trusted.add(point);
                }
              });
      if (entry.point.isWrong()) {
        out.findings.add(
            "There is no rate with " + name + ", since the partial kernel gave wrong hashes.");
      }
    }
    if (!trusted.isEmpty()) {
      Curve measured =
          new Curve(
              CHART,
              trusted.stream()
                  .map(point -> new Curve.Point(point.heldMib(), point.ratio()))
                  .toList());
      Curve modelled =
          new Curve(
              CHART,
              Curve.Style.CEILING,
              ", model",
              trusted.stream()
                  .flatMap(
                      point ->
                          point
                              .trustedModel()
                              .map(model -> new Curve.Point(point.heldMib(), model))
                              .stream())
                  .toList());
      out.answer(
          Question.PARTIAL_STORAGE,
          new Answer(HalfTheMemory.inWords(trusted, run), List.of(), List.of(measured, modelled)));
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    for (StoredShare entry : entries()) {
      String name = "tradeoff at " + nameOf(entry.storedPercent) + ": ";
      entry
          .point
          .figures()
          .ifPresent(
              stored -> {
                TradeoffPoint derived =
                    TradeoffPoint.of(
                        entry.storedPercent / 100,
                        0,
                        0,
                        stored.partialBatches(),
                        stored.honestBatches(),
                        stored.inlineBatches());
                check.rate(name + "partial_batches", Outcome.of(stored.partialBatches()));
                check.rate(name + "honest_batches", Outcome.of(stored.honestBatches()));
                Optional.ofNullable(stored.inlineBatches())
                    .ifPresent(rate -> check.rate(name + "inline_batches", Outcome.of(rate)));
                check.same(name + "mhash_per_s", stored.mhashPerS(), derived.mhashPerS());
                check.same(name + "ratio", stored.ratio(), derived.ratio());
                check.same(
                    name + "model_ratio",
                    Objects.requireNonNullElse(stored.modelRatio(), 0.0),
                    Objects.requireNonNullElse(derived.modelRatio(), 0.0));
              });
    }
  }

  @Override
  public void write(StepFiles files) {
    for (StoredShare entry : entries()) {
      String file = "stored-" + Text.plain(entry.storedPercent, 4) + ".txt";
      files.addGate(file, entry.gate);
      files.addFigures(file, entry.point);
    }
  }

  private List<StoredShare> entries() {
    return tradeoff == null ? List.of() : tradeoff;
  }
}
