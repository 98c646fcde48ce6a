package gpubench.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.cli.TestPlans;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.results.Ceiling;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.stored.ResultReader;
import gpubench.run.step.RunPlan;
import gpubench.stats.TimeSeries;
import gpubench.text.Json;
import java.time.Instant;
import java.util.Map;
import java.util.stream.LongStream;

/** Runs and figures for tests that need no device. */
public final class TestRuns {
  public static final DeviceInfo CARD =
      TestDevices.info(Lane.Name.CUDA, 0, "Card", DeviceInfo.Kind.GPU);

  private static final Run STARTED = start(plan());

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

  /** A rate whose batches of 1000 hashes took these times. */
  public static Rate ofBatches(int datasetMib, long... millis) {
    TimeSeries series = new TimeSeries(1000);
    LongStream.of(millis).forEach(each -> series.add(1_000_000 * each));
    ObjectNode json =
        (ObjectNode)
            Json.tree(rate(datasetMib, (double) millis.length / LongStream.of(millis).sum()));
    json.set("series", Json.tree(series.points()));
    json.put("batches", millis.length)
        .set("statistics", Json.tree(series.statistics().orElseThrow()));
    return with(STARTED, "/raw", json).rate().orElseThrow().with(null, null);
  }

  /** A rate of three batches that agree to within a thousandth. */
  public static Rate steady(int datasetMib, double mhashPerS) {
    long millis = Math.round(1e6 / mhashPerS);
    ObjectNode json = (ObjectNode) Json.tree(ofBatches(datasetMib, millis, millis + 1, millis));
    return with(STARTED, "/raw", json, "/raw/mhash_per_s", mhashPerS)
        .rate()
        .orElseThrow()
        .with(null, null);
  }

  /** A run whose honest kernel reached that share of its ceiling. A share of 0 is no ceiling. */
  public static Run reaching(double fraction) {
    Run run = with(STARTED, "/raw", steady(1024, 1));
    return fraction == 0
        ? run
        : with(
            run, "/ceiling", new Ceiling(1024, 4, 1e9, fraction, 0.01, false, "", 1, null, null));
  }

  public static Rate rate(int datasetMib, double mhashPerS) {
    return new Rate(
        datasetMib,
        new Rate.Timing(1, 600.04, null, null, mhashPerS, 1),
        new Rate.Checks(512, 1, null, null),
        new Rate.Launches(1, 512, null, "0"),
        null,
        new TimeSeries(512).points(),
        null,
        new Rate.Caveats(null, null, null, null, null),
        null);
  }
}
