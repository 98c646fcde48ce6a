package gpubench.step.raw;

import gpubench.device.DeviceInfo;
import gpubench.gate.MemoryCheck;
import gpubench.kernel.LaunchSize;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.result.Rate;
import gpubench.task.DeviceContext;
import gpubench.task.Measurement;
import gpubench.task.Probes;
import gpubench.task.Task;
import gpubench.timing.RunLength;
import gpubench.timing.Timer;

/** Times the honest kernel for a length of time, and reports a checked rate every few seconds. */
record TimeLength(Pack pack, int datasetMib, RunLength length, Measurement.Plan plan)
    implements Task<Rate> {
  private static final int LEAST_TURNS = 64;
  private static final long SHORTEST_TURN_NANOS = 70_000_000;

  @Override
  public Rate run(DeviceContext context) {
    LoadedPack loaded = context.loaded(pack);
    long words =
        new MemoryCheck(loaded, loaded.recipe().honest(), datasetMib)
            .requireIntact("before timing");
    context.progress.note(
        "memory check before timing: "
            + (loaded.recipe().check() != null
                ? "PASS (all " + words + " words)"
                : words > 0
                    ? "PASS (the cache's " + words + " words)"
                    : pack.takesRounds()
                        ? "n/a (each hash fills its own memory)"
                        : "n/a (a custom pack's buffers cannot be recomputed)"));
    try (Measurement measurement =
        new Measurement(context, pack, datasetMib, plan, launchNanos(context))) {
      measurement.time(
          timed ->
              Timer.forLength(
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

  /**
   * A shared host changes speed within a usual launch, so a short step takes finer turns with the
   * probe.
   */
  private long launchNanos(DeviceContext context) {
    return plan.probing() != null && context.device().device().info().kind() == DeviceInfo.Kind.CPU
        ? Math.max(SHORTEST_TURN_NANOS, (long) (1e9 * length.seconds() / LEAST_TURNS))
        : LaunchSize.targetNanos();
  }
}
