package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.SetupRunner;
import gpubench.child.sensors.Recording;
import gpubench.child.timing.KernelTimer;
import gpubench.child.timing.TimedKernel;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.TradeoffPoint;
import gpubench.results.step.TradeoffResult;
import gpubench.system.error.WrongResultsException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Gates the partial kernel at one share of the dataset, and times it in turns with the others. */
public record TimePartial(
    PackHandle pack, int datasetMib, int storedPpm, int batches, SampleSize sample)
    implements Task<TradeoffResult.StoredShare> {
  private static final double MIB = 1 << 20;

  @Override
  public TradeoffResult.StoredShare run(DeviceContext context) {
    LoadedPack loaded = context.loaded(pack);
    Gate.Verified honest = context.verified(pack, Role.HONEST);
    Optional<Gate.Verified> inline = context.ifVerified(pack, Role.INLINE);
    // A miss is the inline kernel's work, so that one's tuning is taken over.
    HashKernel built = loaded.build(Role.PARTIAL, inline.orElse(honest).kernel.shape.variant());
    // Each share has a speed of its own, and so needs its own batch.
    HashKernel partial = built.variant(built.shape);
    loaded.use(partial);
    loaded.setup().store(storedPpm);
    try {
      Gate.Decision gate =
          Gate.checkVariant(partial, partial.batchSize(loaded.pack().datasetMib()));
      return TradeoffResult.StoredShare.of(
          storedPpm,
          gate.kernel()
              .map(passed -> time(passed, honest, inline, context))
              .orElseGet(
                  () ->
                      Outcome.ofWrong(
                          "the partial kernel fails the gate: "
                              + gate.result().firstFailure().orElseThrow())),
          gate.result());
    } finally {
      loaded.setup().store(0);
    }
  }

  private Outcome<TradeoffPoint> time(
      Gate.Verified passed,
      Gate.Verified whole,
      Optional<Gate.Verified> none,
      DeviceContext context) {
    SetupRunner setup = passed.kernel.loaded.setup();
    try (TimedKernel honest = new TimedKernel(whole, datasetMib, sample);
        TimedKernel inline =
            none.map(kernel -> new TimedKernel(kernel, datasetMib, SampleSize.LEAST)).orElse(null);
        TimedKernel partial = new TimedKernel(passed, datasetMib, sample)) {
      Recording recording = context.startRecording();
      partial.setTelemetry(_ -> recording.summary(0));
      List<TimedKernel> turns =
          Stream.concat(Stream.of(partial, honest), Stream.ofNullable(inline)).toList();
      recording.during(
          () ->
              KernelTimer.forBatches(
                  TradeoffResult.nameOf(storedPpm / 1e4), turns, batches, context.progress));
      // Bad memory shows here and ends the run, so what fails below is a shortcut's own fault.
      Rate honestRate = honest.checkedRate();
      try {
        Rate rate = partial.checkedRate();
        return passed
            .kernel
            .loaded
            .buffers()
            .changedPart(passed.kernel.pipeline)
            .map(
                name ->
                    Outcome.<TradeoffPoint>ofWrong(
                        "the buffer " + name + " changed while the partial kernel ran"))
            .orElseGet(
                () ->
                    Outcome.of(
                        TradeoffPoint.of(
                            (double) storedPpm / Recipe.WHOLE_PPM,
                            setup.heldBytes(passed.kernel.pipeline, datasetMib) / MIB,
                            setup.heldBytes(whole.kernel.pipeline, datasetMib) / MIB,
                            rate,
                            honestRate,
                            inline == null ? null : inline.checkedRate())));
      } catch (WrongResultsException e) {
        return Outcome.ofWrong(e.getMessage());
      }
    }
  }
}
