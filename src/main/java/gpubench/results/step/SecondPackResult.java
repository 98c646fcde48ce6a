package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.pack.Pack;
import gpubench.results.Description;
import gpubench.results.Figure;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.PackId;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The second pack's gate and rate. */
public record SecondPackResult(SecondPack pack2) implements StepResult {
  private static final String NAME = "second pack";

  public record SecondPack(
      @JsonUnwrapped @Nullable PackId pack,
      @JsonUnwrapped Outcome<Rate> rate,
      @Nullable GateResult gate) {
    public SecondPack {
      // Reading makes an empty pack of one that is not there.
      pack = pack == null || pack.name().isEmpty() ? null : pack;
    }
  }

  public static SecondPackResult of(Pack pack, Outcome<Rate> rate, @Nullable GateResult gate) {
    return new SecondPackResult(new SecondPack(PackId.of(pack, pack.sizeMib()), rate, gate));
  }

  public SecondPackResult withRate(Outcome<Rate> rate) {
    return new SecondPackResult(new SecondPack(pack2.pack(), rate, pack2.gate()));
  }

  public SecondPackResult withAnswers(Map<String, String> answers) {
    return new SecondPackResult(
        new SecondPack(
            Objects.requireNonNull(pack2.pack()).withAnswers(answers), pack2.rate(), pack2.gate()));
  }

  @Override
  public void describe(Run run, Description out) {
    PackId pack = pack2.pack();
    String title = pack == null ? NAME : pack.title();
    out.cell(5, title + " Mhash/s", pack2.rate().cell(Rate::text));
    if (pack == null) {
      return;
    }
    out.setUp.put(NAME, pack.title());
    out.sources(NAME + "'s source ", pack);
    Rate.of(pack2.rate())
        .ifPresent(
            rate -> {
              out.rates.put("pack " + pack.name(), rate);
              out.figures.add(
                  Figure.of(NAME, rate).about(new Figure.Subject(pack, rate.datasetMib())));
              out.findings.add(
                  String.format(
                      "The second pack, %s, runs at %s: %s.",
                      pack.title(), rate.inWords(), pack.summary()));
            });
  }

  @Override
  public void check(Run run, FigureCheck check) {
    check.rate("pack2", pack2.rate());
  }

  @Override
  public void write(StepFiles files) {
    files.addGate("pack2.txt", pack2.gate());
    files.addFigures("pack2.txt", pack2.rate());
  }

  @Override
  public boolean failedItsGate() {
    return pack2.gate() != null && !pack2.gate().ok();
  }
}
