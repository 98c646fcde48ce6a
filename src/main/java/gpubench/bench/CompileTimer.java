package gpubench.bench;

import gpubench.Progress;
import gpubench.Text;
import gpubench.device.Device;
import gpubench.device.cuda.CudaCompiler;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.stats.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Times cold compiles of the honest kernel alone. */
final class CompileTimer {
  /** Compiles with the entry point under the given name, and returns only on success. */
  interface Compile {
    void run(String hashEntry);
  }

  private CompileTimer() {}

  static Bench.CompileTiming toCubin(
      CudaCompiler compiler,
      Pack pack,
      Shape shape,
      String architecture,
      int samples,
      Progress progress) {
    String title = PackProgram.title(pack, Pack.Unit.HONEST);
    return time(
        entry ->
            compiler.compile(
                title, PackProgram.source(pack, Pack.Unit.HONEST, shape, entry), architecture),
        compiler.version().toString(),
        samples,
        progress);
  }

  static Bench.CompileTiming toFirstLaunch(
      Device device, Pack pack, Shape shape, int samples, Progress progress) {
    List<PackProgram> programs = new ArrayList<>();
    Bench.CompileTiming timing =
        time(
            entry ->
                programs.add(
                    new PackProgram(
                        device, new Watchdog(progress), pack, Pack.Unit.HONEST, shape, entry)),
            device.info().driver(),
            samples,
            progress);
    programs.forEach(PackProgram::close);
    return timing;
  }

  /** The first compile pays for loading the compiler, so it is discarded. */
  static Bench.CompileTiming time(Compile compile, String version, int samples, Progress progress) {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i <= samples; i++) {
      progress.working(Progress.Activity.of("timing compile " + (i + 1) + " of " + (samples + 1)));
      // A new name survives preprocessing, so even a cache that cannot be turned off misses.
      String entry =
          PackProgram.HASH_ENTRY + "_" + Text.hex(ThreadLocalRandom.current().nextLong());
      long start = System.nanoTime();
      compile.run(entry);
      millis.add((System.nanoTime() - start) / 1e6);
    }
    double discarded = millis.removeFirst();
    return new Bench.CompileTiming(Quantiles.median(millis), millis, discarded, version);
  }
}
