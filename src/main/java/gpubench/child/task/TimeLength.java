package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.timing.KernelTimer;
import gpubench.device.DeviceInfo;
import gpubench.results.Rate;

/** Times the honest kernel for a length of time, and reports a checked rate every few seconds. */
public record TimeLength(PackHandle pack, int datasetMib, RunLength length, Measurement.Plan plan)
    implements Task<Rate> {
  private static final int BATCHES_ON_A_GPU = 20;
  // A CPU shares its cores and memory, so it needs more samples, and finer turns with the probe.
  private static final int BATCHES_ON_A_CPU = 64;
  // Launches shorter than this lower the rate by more than about 2%.
  private static final long SHORTEST_LAUNCH_NANOS = 70_000_000;

  @Override
  public Rate run(DeviceContext context) {
    LoadedPack loaded = context.loaded(pack);
    long words =
        new MemoryCheck(loaded, loaded.recipe().honest(), datasetMib)
            .requireIntact("before timing");
    context.progress.note("memory check before timing: " + memoryVerdict(loaded, words));
    try (Measurement measurement =
        new Measurement(context, pack, datasetMib, plan, launchNanos(context))) {
      measurement.time(
          timed ->
              KernelTimer.forLength(
                  "raw",
                  timed,
                  length,
                  measurement.recording::hasSettled,
                  context::report,
                  context.progress));
      Rate rate = measurement.checkedRate();
      Probes.freeTables(context, pack);
      return rate;
    }
  }

  private static String memoryVerdict(LoadedPack loaded, long checkedWords) {
    if (loaded.recipe().check() != null) {
      return "PASS (all " + checkedWords + " words)";
    }
    if (checkedWords > 0) {
      return "PASS (the cache's " + checkedWords + " words)";
    }
    return loaded.pack().usesPerHashMemory()
        ? "n/a (each hash fills its own memory)"
        : "n/a (a custom pack's buffers cannot be recomputed)";
  }

  /** A short run takes shorter launches, so that it has enough of them for an interval. */
  private long launchNanos(DeviceContext context) {
    boolean gpu = context.deviceInfo().kind() == DeviceInfo.Kind.GPU;
    double nanos = 1e9 * length.seconds() / (gpu ? BATCHES_ON_A_GPU : BATCHES_ON_A_CPU);
    return Math.max(SHORTEST_LAUNCH_NANOS, (long) nanos);
  }
}
