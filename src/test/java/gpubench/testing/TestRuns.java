package gpubench.testing;

import gpubench.cli.TestPlans;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.stats.TimeSeries;
import gpubench.step.RunPlan;
import gpubench.stored.ResultReader;
import java.time.Instant;
import java.util.Map;

/** Runs and figures for tests that need no device. */
public final class TestRuns {
  public static final DeviceInfo CARD =
      TestDevices.info(Lane.Name.CUDA, 0, "Card", DeviceInfo.Kind.GPU);

  private TestRuns() {}

  public static RunPlan plan(String... arguments) {
    return TestPlans.of(Map.of(), arguments);
  }

  public static Run start(RunPlan plan) {
    return plan.start(CARD, Instant.parse("2030-01-02T23:59:59Z"));
  }

  /** The run with the values at those pointers of its result.json replaced. */
  public static Run with(Run run, Object... pointersAndValues) {
    return ResultReader.of(StoredRuns.with(run.json(), pointersAndValues), "test");
  }

  public static Rate rate(int datasetMib, double mhashPerS) {
    return new Rate(
        datasetMib,
        1,
        600.04,
        null,
        null,
        mhashPerS,
        1,
        512,
        1,
        null,
        null,
        1,
        512,
        null,
        "0",
        null,
        new TimeSeries(512).points(),
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
