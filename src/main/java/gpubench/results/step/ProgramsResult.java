package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Answer;
import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.FigureCheck;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.stats.GroupVariation;
import gpubench.stats.Quantiles;
import gpubench.system.Shell;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rates of the programs of {@code --programs}, or null for a run without that option. */
public record ProgramsResult(@Nullable List<Program> programs) implements StepResult {
  private static final Curve.Chart CHART =
      new Curve.Chart(
          Curve.Kind.LINEAR,
          "Programs, from the slowest to the fastest",
          "Dashed: if all programs were equally fast, 95% would lie between these lines.",
          "% of the programs",
          "% faster than the first");

  /** One program's rate, and its ratio to the first program, with which it was timed in turns. */
  public record ProgramRate(
      double mhashPerS, double ratio, int checkedHashes, Rate batches, Rate firstBatches) {
    public static ProgramRate of(Rate own, Rate first) {
      List<Double> logs = logRatios(own, first);
      double ratio = logs.isEmpty() ? 0 : Math.exp(GroupVariation.mean(logs));
      return new ProgramRate(own.mhashPerS(), ratio, own.checks().checkedHashes(), own, first);
    }

    /** Whether both rates are trusted, and there are enough turns to estimate the noise. */
    boolean isUsable() {
      return Rate.mark(batches, firstBatches).isEmpty() && logRatios().size() > 1;
    }

    /** Returns the log of each turn's ratio. A slow period affects both batches of a turn alike. */
    List<Double> logRatios() {
      return logRatios(batches, firstBatches);
    }

    private static List<Double> logRatios(Rate own, Rate first) {
      List<Double> rates = own.series().mhashPerS();
      List<Double> firsts = first.series().mhashPerS();
      return IntStream.range(0, Math.min(rates.size(), firsts.size()))
          .mapToObj(turn -> Math.log(rates.get(turn) / firsts.get(turn)))
          .filter(Double::isFinite)
          .toList();
    }
  }

  /** {@code set} has the values of --set that make the run's pack generate this program. */
  public record Program(
      int program, Map<String, String> set, @JsonUnwrapped Outcome<ProgramRate> rate) {
    /** Returns by how many percent a measured program is faster than the first. */
    double percent() {
      return 100 * (rate.figures().orElseThrow().ratio() - 1);
    }

    String name() {
      StringJoiner options = new StringJoiner(" ");
      options.setEmptyValue(program == 1 ? "the pack's own" : "not generated");
      set.forEach((name, value) -> options.add("--set " + Shell.word(name + "=" + value)));
      return "program " + program + " (" + options + ")";
    }

    String nameAndPercent() {
      return name() + " at " + (percent() > 0 ? "+" : "") + Text.fixed(percent(), 2) + "%";
    }
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    List<Program> usable = new ArrayList<>();
    for (Program each : all()) {
      ProgramRate rate = each.rate.value();
      if (each.rate.isWrong()) {
        String message = each.name() + " gave wrong hashes, and has no rate.";
        out.add(Doubt.Kind.PROGRAM.about("programs", message));
      } else if (rate != null && !rate.batches().isTrusted()) {
        out.add(new Description.TimedRate("program " + each.program, rate.batches(), false));
      } else if (rate != null && rate.isUsable()) {
        usable.add(each);
      }
    }
    if (usable.size() > 1) {
      usable.sort(Comparator.comparingDouble(Program::percent));
      GroupVariation variation =
          GroupVariation.of(
              usable.stream().map(each -> each.rate.figures().orElseThrow().logRatios()).toList());
      String sentence = inWords(usable, variation);
      List<Curve> curves = curves(usable, variation);
      new Answer(Answer.Question.PROGRAMS, sentence, List.of(), curves).addTo(out);
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    for (Program each : all()) {
      ProgramRate stored = each.rate.value();
      if (stored != null) {
        String name = "program " + each.program + ": ";
        ProgramRate derived = ProgramRate.of(stored.batches(), stored.firstBatches());
        check.rate(name + "batches", stored.batches());
        check.rate(name + "first_batches", stored.firstBatches());
        check.same(name + "mhash_per_s", stored.mhashPerS(), derived.mhashPerS());
        check.same(name + "ratio", stored.ratio(), derived.ratio());
      }
    }
  }

  @Override
  public void write(StepFiles files) {
    for (Program each : all()) {
      ProgramRate rate = each.rate.value();
      String figures =
          rate == null
              ? "n/a: " + each.rate.skipped()
              : rate.batches().inWords() + ", " + Text.fixed(rate.ratio(), 4) + " of the first's";
      files.add("programs.txt", Text.oneLine(each.name() + ": " + figures));
    }
  }

  private static String inWords(List<Program> sorted, GroupVariation variation) {
    String noise = Text.percent(variation.noise());
    String verdict =
        variation.isReal()
            ? "really differ in speed, with a standard deviation of %s beyond the noise of %s. The"
                .formatted(Text.percent(variation.real()), noise)
            : "differ by no more than the noise of " + noise + " explains. Within that noise, the";
    String slowest = sorted.getFirst().nameAndPercent();
    return "%s programs %s slowest was %s, and the fastest %s."
        .formatted(sorted.size(), verdict, slowest, sorted.getLast().nameAndPercent());
  }

  private static List<Curve> curves(List<Program> sorted, GroupVariation variation) {
    List<Curve.Point> points = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      points.add(new Curve.Point(100.0 * i / (sorted.size() - 1), sorted.get(i).percent()));
    }
    List<Curve> curves = new ArrayList<>(List.of(new Curve(CHART, points)));
    double median = Quantiles.median(sorted.stream().map(Program::percent).toList());
    double twoErrorsInPercent = 200 * variation.noise();
    for (double edge : List.of(median - twoErrorsInPercent, median + twoErrorsInPercent)) {
      List<Curve.Point> line = List.of(new Curve.Point(0, edge), new Curve.Point(100, edge));
      curves.add(new Curve(CHART, Curve.Style.CEILING, ", noise", line));
    }
    return curves;
  }

  private List<Program> all() {
    return programs == null ? List.of() : programs;
  }
}
