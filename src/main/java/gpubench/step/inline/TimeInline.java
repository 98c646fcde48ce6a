package gpubench.step.inline;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.pack.Pack;
import gpubench.recipe.Role;
import gpubench.result.Outcome;
import gpubench.result.Rate;
import gpubench.task.DeviceContext;
import gpubench.task.Task;
import gpubench.telemetry.Recording;
import gpubench.timing.SampleSize;
import gpubench.timing.TimedLaunches;
import gpubench.timing.Timer;
import java.util.List;

/** Times the inline and the honest kernel in turns. */
public record TimeInline(Pack pack, int datasetMib, int batches, SampleSize sample)
    implements Task<Outcome<Shortcut>> {

  @Override
  public Outcome<Shortcut> run(DeviceContext context) {
    Recording recording = context.startRecording();
    try (TimedLaunches honest =
            new TimedLaunches(context.verified(pack, Role.HONEST), datasetMib, sample);
        TimedLaunches inline =
            new TimedLaunches(context.verified(pack, Role.INLINE), datasetMib, sample)) {
      inline.setTelemetry(_ -> recording.summary(0));
      recording.during(
          () -> Timer.forBatches("inline", List.of(inline, honest), batches, context.progress));
      Rate honestRate = honest.checkedRate();
      try {
        return Outcome.of(Shortcut.of(inline.checkedRate(), honestRate));
      } catch (BenchException e) {
        if (e.failure() != Failure.WRONG_RESULTS) {
          throw e;
        }
        return Outcome.ofWrong(e.getMessage());
      }
    }
  }
}
