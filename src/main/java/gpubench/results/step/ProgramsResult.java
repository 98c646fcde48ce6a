package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Answer;
import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.FigureCheck;
import gpubench.results.Outcome;
import gpubench.results.Question;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.stats.GroupVariation;
import gpubench.stats.Quantiles;
import gpubench.system.Shell;
import gpubench.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The programs of {@code --programs}, which a run without that option does not have. */
public record ProgramsResult(@Nullable List<Program> programs) implements StepResult {
  private static final Curve.Chart CHART =
      new Curve.Chart(
          Curve.Kind.LINEAR,
          "Programs, from the slowest to the fastest",
          "Dashed: 19 in 20 would lie between these if all were equally fast.",
          "% of the programs",
          "% faster than the first",
          List.of());

  /** {@code set} has the parameters that make this program of the run's pack. */
  public record Program(
      int program, Map<String, String> set, @JsonUnwrapped Outcome<ProgramRate> rate) {
    double percent() {
      return 100 * (rate.figures().map(ProgramRate::ratio).orElse(0.0) - 1);
    }

    String name() {
      return "program "
          + program
          + " ("
          + (set.isEmpty()
              ? program == 1 ? "the pack's own" : "not generated"
              : set.entrySet().stream()
                  .map(each -> "--set " + Shell.word(each.toString()))
                  .collect(Collectors.joining(" ")))
          + ")";
    }
  }

  @Override
  public void describe(Run run, Description out) {
    for (Program entry : entries()) {
      if (entry.rate.isWrong()) {
        out.doubts.add(
            Doubt.Kind.PROGRAM.about(
                "programs", entry.name() + " gave wrong hashes, and has no rate."));
      }
      entry
          .rate
          .figures()
          .filter(rate -> !rate.batches().isTrusted())
          .ifPresent(rate -> out.rates.put("program " + entry.program, rate.batches()));
    }
    List<Program> sorted =
        entries().stream()
            .filter(entry -> entry.rate.figures().filter(ProgramRate::isUsable).isPresent())
            .sorted(Comparator.comparingDouble(Program::percent))
            .toList();
    if (sorted.size() > 1) {
      GroupVariation spread =
          GroupVariation.of(
              sorted.stream()
                  .map(entry -> entry.rate.figures().orElseThrow().logRatios())
                  .toList());
      out.answer(
          Question.PROGRAMS,
          new Answer(inWords(sorted, spread), List.of(), curves(sorted, spread)));
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    for (Program entry : entries()) {
      String name = "program " + entry.program + ": ";
      entry
          .rate
          .figures()
          .ifPresent(
              stored -> {
                ProgramRate derived = ProgramRate.of(stored.batches(), stored.firstBatches());
                check.rate(name + "batches", Outcome.of(stored.batches()));
                check.rate(name + "first_batches", Outcome.of(stored.firstBatches()));
                check.same(name + "mhash_per_s", stored.mhashPerS(), derived.mhashPerS());
                check.same(name + "ratio", stored.ratio(), derived.ratio());
              });
    }
  }

  @Override
  public void write(StepFiles files) {
    entries()
        .forEach(
            entry ->
                files.add(
                    "programs.txt",
                    List.of(
                        Text.oneLine(
                            entry.name()
                                + ": "
                                + entry
                                    .rate
                                    .figures()
                                    .map(
                                        rate ->
                                            rate.batches().inWords()
                                                + ", "
                                                + Text.fixed(rate.ratio(), 4)
                                                + " of the first's")
                                    .orElse("n/a: " + entry.rate.skipped())))));
  }

  private static String inWords(List<Program> sorted, GroupVariation spread) {
    return String.format(
        "%s programs %s. %s slowest was %s at %s, and the fastest %s at %s.",
        sorted.size(),
        spread.isReal()
            ? "really differ in speed, with a standard deviation of "
                + Text.percent(spread.real())
                + " beyond the noise of "
                + Text.percent(spread.noise())
            : "differ by no more than the noise of " + Text.percent(spread.noise()) + " explains",
        spread.isReal() ? "The" : "Within that noise, the",
        sorted.getFirst().name(),
        signed(sorted.getFirst()),
        sorted.getLast().name(),
        signed(sorted.getLast()));
  }

  private static String signed(Program entry) {
    return (entry.percent() > 0 ? "+" : "") + Text.fixed(entry.percent(), 2) + "%";
  }

  private static List<Curve> curves(List<Program> sorted, GroupVariation spread) {
    double middle = Quantiles.median(sorted.stream().map(Program::percent).toList());
    return Stream.concat(
            Stream.of(
                new Curve(
                    CHART,
                    IntStream.range(0, sorted.size())
                        .mapToObj(
                            i ->
                                new Curve.Point(
                                    100.0 * i / (sorted.size() - 1), sorted.get(i).percent()))
                        .toList())),
            Stream.of(middle - 200 * spread.noise(), middle + 200 * spread.noise())
                .map(
                    edge ->
                        new Curve(
                            CHART,
                            Curve.Style.CEILING,
                            ", noise",
                            List.of(new Curve.Point(0, edge), new Curve.Point(100, edge)))))
        .toList();
  }

  private List<Program> entries() {
    return programs == null ? List.of() : programs;
  }
}
