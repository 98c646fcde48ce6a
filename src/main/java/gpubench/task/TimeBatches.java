package gpubench.task;

import gpubench.pack.Pack;
import gpubench.result.Rate;
import gpubench.timing.SampleSize;
import gpubench.timing.Timer;
import java.util.List;

/** Times the honest kernel. {@code step} names the work in progress reports. */
public record TimeBatches(String step, Pack pack, int datasetMib, int batches, SampleSize sample)
    implements Task<Rate> {

  @Override
  public Rate run(DeviceContext context) {
    return context.timeHonest(
        pack,
        datasetMib,
        sample,
        timed -> Timer.forBatches(step, List.of(timed), batches, context.progress));
  }
}
