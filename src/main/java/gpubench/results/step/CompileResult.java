package gpubench.results.step;

import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.Figure;
import gpubench.results.FigureCheck;
import gpubench.results.Outcome;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.stats.Quantiles;
import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The cold compile times. */
public record CompileResult(Timings recompile) implements StepResult {
  private static final List<String> NAMES =
      Stream.of(TimedCompiler.values()).map(Text::word).toList();
  private static final List<String> HEADINGS =
      List.of("nvcc cubin ms", "NVRTC ms", "OpenCL build ms");
  private static final List<String> FILES = List.of("nvcc.txt", "nvrtc.txt", "clbuild.txt");
  private static final Curve.Chart CHART =
      new Curve.Chart(Curve.Kind.BARS, "Cold compile times", "", "compiler", "median ms", NAMES);

  public record Timings(
      Outcome<CompileTiming> nvcc, Outcome<CompileTiming> nvrtc, Outcome<CompileTiming> opencl) {}

  public CompileResult with(TimedCompiler compiler, Outcome<CompileTiming> timing) {
    return new CompileResult(
        new Timings(
            compiler == TimedCompiler.NVCC ? timing : recompile.nvcc,
            compiler == TimedCompiler.NVRTC ? timing : recompile.nvrtc,
            compiler == TimedCompiler.OPENCL ? timing : recompile.opencl));
  }

  @Override
  public void describe(Run run, Description out) {
    List<Curve.Point> bars = new ArrayList<>();
    forEach(
        (place, outcome) -> {
          out.cell(
              10 + place,
              HEADINGS.get(place),
              outcome.cell(timing -> Text.fixed(timing.medianMs(), 0)));
          outcome
              .figures()
              .filter(timing -> timing.medianMs() > 0)
              .ifPresent(
                  timing -> {
                    List<Double> samples =
                        timing.samplesMs().stream().filter(millis -> millis > 0).toList();
                    Double noise = samples.size() < 2 ? null : Statistics.relativeNoise(samples);
                    out.figures.add(
                        Figure.ofTime(NAMES.get(place) + " compile", timing.medianMs(), noise)
                            .guarding());
                    out.setUp.put(NAMES.get(place) + " version", timing.version());
                    bars.add(new Curve.Point(place, timing.medianMs()));
                  });
        });
    out.curves.add(new Curve(CHART, bars));
  }

  @Override
  public void check(Run run, FigureCheck check) {
    forEach(
        (place, outcome) ->
            outcome
                .figures()
                .ifPresent(
                    timing ->
                        check.same(
                            "recompile." + NAMES.get(place) + ".median_ms",
                            timing.medianMs(),
                            timing.samplesMs().isEmpty()
                                ? 0
                                : Quantiles.median(timing.samplesMs()))));
  }

  @Override
  public void write(StepFiles files) {
    forEach((place, outcome) -> files.addFigures(FILES.get(place), outcome));
  }

  private void forEach(BiConsumer<Integer, Outcome<CompileTiming>> atItsPlace) {
    atItsPlace.accept(0, recompile.nvcc);
    atItsPlace.accept(1, recompile.nvrtc);
    atItsPlace.accept(2, recompile.opencl);
  }
}
