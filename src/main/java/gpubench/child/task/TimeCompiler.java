package gpubench.child.task;

import gpubench.child.cuda.CudaCompiler;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.Watchdog;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.step.CompileTiming;
import gpubench.results.step.TimedCompiler;
import gpubench.stats.Quantiles;
import gpubench.system.Awaited;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongToDoubleFunction;

/** Times cold compiles of the honest kernel, for a card that either lane listed. */
public record TimeCompiler(TimedCompiler compiler, Pack pack, DeviceInfo measured, int samples)
    implements Task<CompileTiming> {

  @Override
  public CompileTiming run(DeviceContext context) {
    Lane.Name laneName = compiler == TimedCompiler.OPENCL ? Lane.Name.OPENCL : Lane.Name.CUDA;
    DeviceInfo card =
        context
            .lane(laneName)
            .find(measured)
            .orElseThrow(() -> new UnavailableException(notListed(laneName)));
    Shape shape =
        pack.shapeFor(card.features(), laneName == measured.lane() ? context.target.shape() : null);
    if (compiler == TimedCompiler.OPENCL) {
      try (Device device = context.openCl.open(card);
          OpenDevice own =
              new OpenDevice(
                  device,
                  context.progress,
                  context.supervisor,
                  new SplittableRandom(),
                  HostClock.ofThisProcess());
          LoadedPack loaded = new LoadedPack(own, pack, shape.name())) {
        return toFirstLaunch(loaded, shape);
      }
    }
    CudaCompiler tool =
        compiler == TimedCompiler.NVCC
            ? context.cuda.nvccFor(card.architecture())
            : context.cuda.nvrtc(card);
    context.supervisor.expect(Awaited.COMPILER, Watchdog.COMPILE_SECONDS);
    Set<Source> sources = pack.sources(Role.HONEST, shape, pack.datasetMib()).keySet();
    return time(
        salt ->
            millis(
                () ->
                    sources.forEach(
                        source -> tool.compile(source.salted(salt), card.architecture()))),
        tool.version().toString(),
        context.progress);
  }

  public static String notListed(Lane.Name lane) {
    return "the " + Text.word(lane) + " lane does not list the measured device";
  }

  private CompileTiming toFirstLaunch(LoadedPack loaded, Shape shape) {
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
                + (launchesEmpty ? 0 : millis(() -> kernel.batches.runTheLeast(mib)));
          }
        },
        loaded.openDevice().device().info().driver(),
        loaded.openDevice().progress());
  }

  /** The first compile pays for loading the compiler, so it is discarded. */
  CompileTiming time(LongToDoubleFunction millisOfSalt, String version, Progress progress) {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i <= samples; i++) {
      progress.working(Progress.Activity.of("timing compile " + (i + 1) + " of " + (samples + 1)));
      millis.add(millisOfSalt.applyAsDouble(ThreadLocalRandom.current().nextLong()));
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
