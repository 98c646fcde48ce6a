package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.sensors.Recording;
import gpubench.child.timing.KernelTimer;
import gpubench.child.timing.TimedKernel;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.Shortcut;
import gpubench.system.error.WrongResultsException;
import java.util.List;

/** Times the inline and the honest kernel in turns. */
public record TimeInline(PackHandle pack, int datasetMib, int batches, SampleSize sample)
    implements Task<Outcome<Shortcut>> {

  @Override
  public Outcome<Shortcut> run(DeviceContext context) {
    Recording recording = context.startRecording();
    try (TimedKernel honest =
            new TimedKernel(context.verified(pack, Role.HONEST), datasetMib, sample);
        TimedKernel inline =
            new TimedKernel(context.verified(pack, Role.INLINE), datasetMib, sample)) {
      inline.setTelemetry(_ -> recording.summary(0));
      recording.during(
          () ->
              KernelTimer.forBatches("inline", List.of(inline, honest), batches, context.progress));
      Rate honestRate = honest.checkedRate();
      try {
        return Outcome.of(Shortcut.of(inline.checkedRate(), honestRate));
      } catch (WrongResultsException e) {
        return Outcome.ofWrong(e.getMessage());
      }
    }
  }
}
