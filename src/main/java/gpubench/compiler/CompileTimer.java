package gpubench.compiler;

import gpubench.Progress;
import gpubench.device.Source;
import gpubench.device.cuda.CudaCompiler;
import gpubench.kernel.HashKernel;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Shape;
import gpubench.recipe.Guarantee;
import gpubench.recipe.Role;
import gpubench.result.CompileTiming;
import gpubench.stats.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Times cold compiles of the honest kernel alone. */
public final class CompileTimer {
  /** Compiles the source with that salt, and gives the milliseconds. */
  public interface Compile {
    double millis(long salt);
  }

  private CompileTimer() {}

  public static CompileTiming toCubin(
      CudaCompiler compiler, Source source, String architecture, int samples, Progress progress) {
    return time(
        salt -> millis(() -> compiler.compile(source.salted(salt), architecture)),
        compiler.version().toString(),
        samples,
        progress);
  }

  public static CompileTiming toFirstLaunch(LoadedPack loaded, Shape shape, int samples) {
    boolean launchesEmpty = loaded.recipe().guarantees(Guarantee.STOPS_AT_COUNT);
    int mib = loaded.pack().datasetMib();
    if (!launchesEmpty) {
      loaded.setup().prepare(loaded.recipe().honest(), mib);
    }
    return time(
        salt -> {
          try (HashKernel kernel =
              new HashKernel(
                  loaded,
                  Role.HONEST,
                  shape,
                  source -> loaded.openDevice().device().compile(source.salted(salt)))) {
            return kernel.program.buildMs()
                + (launchesEmpty ? 0 : millis(() -> kernel.runUntimed(mib, kernel.wholeGroups(1))));
          }
        },
        loaded.openDevice().device().info().driver(),
        samples,
        loaded.openDevice().progress());
  }

  /** The first compile pays for loading the compiler, so it is discarded. */
  public static CompileTiming time(
      Compile compile, String version, int samples, Progress progress) {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i <= samples; i++) {
      progress.working(Progress.Activity.of("timing compile " + (i + 1) + " of " + (samples + 1)));
      millis.add(compile.millis(ThreadLocalRandom.current().nextLong()));
    }
    double discarded = millis.removeFirst();
    return new CompileTiming(Quantiles.median(millis), millis, discarded, version);
  }

  private static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }
}
