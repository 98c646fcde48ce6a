package gpubench.figures;

import gpubench.pack.Pack;
import gpubench.recipe.Role;
import gpubench.result.Rate;
import gpubench.task.DeviceContext;
import gpubench.task.Task;
import gpubench.timing.SampleSize;
import gpubench.timing.TimedLaunches;
import gpubench.timing.Timer;
import java.util.List;

/** Times batches with no memory check, for short turns that {@link TimeBatches} then follows. */
record TimeTurn(Pack pack, int datasetMib, int batches) implements Task<Rate> {

  @Override
  public Rate run(DeviceContext context) {
    try (TimedLaunches timed =
        new TimedLaunches(context.verified(pack, Role.HONEST), datasetMib, SampleSize.LEAST)) {
      Timer.forBatches("turn", List.of(timed), batches, context.progress);
      return timed.spotCheckedRate();
    }
  }
}
