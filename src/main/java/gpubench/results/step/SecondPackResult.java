package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.pack.Pack;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.PackId;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The result of the second pack, whose rate has a column of its own in results.md. */
public record SecondPackResult(SecondPack pack2) implements StepResult {
  /** {@code pack} is null if the run has no second pack. */
  public record SecondPack(
      @JsonUnwrapped @Nullable PackId pack,
      @JsonUnwrapped Outcome<Rate> rate,
      @Nullable GateResult gate) {
    public SecondPack {
      // Jackson reads an absent unwrapped record as one with blank components.
      pack = pack == null || pack.name().isEmpty() ? null : pack;
    }
  }

  public static SecondPackResult of(Pack pack, Outcome<Rate> rate, @Nullable GateResult gate) {
    return new SecondPackResult(new SecondPack(PackId.of(pack, pack.sizeMib()), rate, gate));
  }

  public SecondPackResult withRate(Outcome<Rate> rate) {
    return new SecondPackResult(new SecondPack(pack2.pack, rate, pack2.gate));
  }

  public SecondPackResult withAnswers(Map<String, String> answers) {
    PackId answered = Objects.requireNonNull(pack2.pack).withAnswers(answers);
    return new SecondPackResult(new SecondPack(answered, pack2.rate, pack2.gate));
  }

  public String title() {
    return pack2.pack == null ? "second pack" : pack2.pack.title();
  }

  /** Whether both results have a rate of the same hash at the same size. */
  public boolean measuresTheSameAs(SecondPackResult other) {
    return pack2.pack != null
        && other.pack2.pack != null
        && pack2.pack.isSameHashAs(other.pack2.pack)
        && datasetMib().equals(other.datasetMib());
  }

  private Optional<Integer> datasetMib() {
    return pack2.rate.figures().map(Rate::datasetMib);
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    PackId pack = pack2.pack;
    if (pack == null) {
      return;
    }
    out.add(Metric.of(Tag.SECOND_PACK, null).shownAs(pack.title()));
    out.addAll(pack.sourceMetrics(Tag.SECOND_PACK_SOURCE, "second pack's source "));
    Metric metric = Metric.ofRate(Tag.SECOND_PACK_RATE, pack2.rate);
    Rate rate = Rate.of(pack2.rate).orElse(null);
    if (rate != null) {
      out.add(new Description.TimedRate("pack " + pack.name(), rate, false));
      String runs = "The second pack, " + pack.title() + ", runs at " + rate.inWords();
      metric = metric.saying(runs + ": " + pack.summary() + ".");
    }
    out.add(metric);
  }

  @Override
  public void check(Run run, FigureCheck check) {
    check.rate("pack2", pack2.rate.value());
  }

  @Override
  public void write(StepFiles files) {
    files.addGate("pack2.txt", pack2.gate);
    files.addFigures("pack2.txt", pack2.rate);
  }

  @Override
  public boolean failedItsGate() {
    return pack2.gate != null && !pack2.gate.ok();
  }
}
