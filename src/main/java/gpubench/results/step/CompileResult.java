package gpubench.results.step;

import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The time that each compiler takes for the honest kernel, with its caches off. */
public record CompileResult(Timings recompile) implements StepResult {
  private static final List<String> NAMES =
      Stream.of(TimedCompiler.values()).map(Text::word).toList();
  private static final Curve.Chart CHART =
      new Curve.Chart(Curve.Kind.BARS, "Cold compile times", "", "compiler", "median ms", NAMES);

  /** The compilers that a run times. */
  public enum TimedCompiler {
    NVCC(Tag.NVCC_MS),
    NVRTC(Tag.NVRTC_MS),
    OPENCL(Tag.OPENCL_MS);

    final Tag tag;

    TimedCompiler(Tag tag) {
      this.tag = tag;
    }
  }

  /** One compiler's times for the honest kernel. The first compile is a discarded warm-up. */
  public record CompileTiming(
      double medianMs, List<Double> samplesMs, double discardedMs, String version) {}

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
  public void describe(Run run, List<Description.Part> out) {
    List<Curve.Point> bars = new ArrayList<>();
    for (TimedCompiler compiler : TimedCompiler.values()) {
      CompileTiming timing = outcome(compiler).value();
      if (timing != null) {
        double median = timing.medianMs();
        List<Double> samples = timing.samplesMs().stream().filter(millis -> millis > 0).toList();
        Double noise = samples.size() < 2 ? null : Statistics.relativeNoise(samples);
        String name = Text.word(compiler);
        out.add(Metric.of(compiler.tag, median).within(noise).shownAs(Text.fixed(median, 0)));
        out.add(Metric.ofText(Tag.COMPILER_VERSION, name + " version", timing.version()));
        bars.add(new Curve.Point(NAMES.indexOf(name), median));
      }
    }
    out.add(new Curve(CHART, bars));
  }

  @Override
  public void check(Run run, FigureCheck check) {
    for (TimedCompiler compiler : TimedCompiler.values()) {
      CompileTiming timing = outcome(compiler).value();
      if (timing != null) {
        String field = "recompile." + Text.word(compiler) + ".median_ms";
        check.median(field, timing.medianMs(), timing.samplesMs());
      }
    }
  }

  @Override
  public void write(StepFiles files) {
    files.addFigures("nvcc.txt", recompile.nvcc);
    files.addFigures("nvrtc.txt", recompile.nvrtc);
    files.addFigures("clbuild.txt", recompile.opencl);
  }

  private Outcome<CompileTiming> outcome(TimedCompiler compiler) {
    return switch (compiler) {
      case NVCC -> recompile.nvcc;
      case NVRTC -> recompile.nvrtc;
      case OPENCL -> recompile.opencl;
    };
  }
}
