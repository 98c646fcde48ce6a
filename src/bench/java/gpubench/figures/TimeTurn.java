package gpubench.figures;

import gpubench.child.task.DeviceContext;
import gpubench.child.task.Measurement;
import gpubench.child.task.Probes;
import gpubench.child.task.SampleSize;
import gpubench.child.task.Task;
import gpubench.child.timing.Timer;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.results.Rate;
import java.util.List;

/** Times a short turn, in which the probe may follow each batch. */
record TimeTurn(Pack pack, int datasetMib, int batches, boolean probed) implements Task<Rate> {
  TimeTurn(Pack pack, int datasetMib, int batches) {
    this(pack, datasetMib, batches, false);
  }

  @Override
  public Rate run(DeviceContext context) {
    try (Measurement turn =
        new Measurement(
            context,
            pack,
            datasetMib,
            new Measurement.Plan(
                SampleSize.LEAST,
                probed
                    ? new Measurement.Probing(1, LaunchLength.targetNanos() / 2, Probes.MOST_TRIALS)
                    : null))) {
      turn.time(timed -> Timer.forBatches("turn", List.of(timed), batches, context.progress));
      return turn.checkedRate();
    }
  }
}
