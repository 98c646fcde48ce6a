package gpubench.run;

import gpubench.cli.TestPlans;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.result.Rate;
import gpubench.stats.TimeSeries;
import gpubench.testing.TestDevices;
import java.time.Instant;
import java.util.Map;

/** Runs and figures for tests that need no device. */
final class TestRuns {
  private TestRuns() {}

  static RunPlan plan(String... arguments) {
    return TestPlans.of(Map.of(), arguments);
  }

  static RunRecord record(String... arguments) {
    return new RunRecord(
        plan(arguments),
        TestDevices.info(Lane.Name.CUDA, 0, "Card", DeviceInfo.Kind.GPU),
        Instant.parse("2030-01-02T23:59:59Z"));
  }

  static Rate rate(int datasetMib, double mhashPerS) {
    return new Rate(
        datasetMib,
        1,
        600.04,
        null,
        mhashPerS,
        1,
        512,
        1,
        1,
        512,
        "0",
        null,
        new TimeSeries(512).points(),
        null,
        null,
        null,
        null);
  }
}
