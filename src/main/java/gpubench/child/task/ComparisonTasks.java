package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.gate.Gate.SiblingProgram;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.sensors.Recording;
import gpubench.child.timing.KernelTimer;
import gpubench.child.timing.TimedKernel;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.InlineResult.Shortcut;
import gpubench.results.step.ProgramsResult.ProgramRate;
import gpubench.results.step.TradeoffResult;
import gpubench.results.step.TradeoffResult.TradeoffPoint;
import gpubench.system.error.RefusalException;
import gpubench.system.error.WrongResultsException;
import java.util.List;
import java.util.Optional;

/**
 * Tasks that time another kernel in turns with a pack's honest kernel, so that both see the same
 * clocks and their ratio is fair.
 */
public final class ComparisonTasks {
  private ComparisonTasks() {}

  /** Times the inline and the honest kernel in turns. */
  public record TimeInline(PackHandle pack, int datasetMib, int batches, SampleSize sample)
      implements Task<Outcome<Shortcut>> {

    @Override
    public Outcome<Shortcut> run(DeviceContext context) {
      Recording recording = context.startRecording();
      Gate.Verified storing = context.verified(pack, Role.HONEST);
      Gate.Verified recomputing = context.verified(pack, Role.INLINE);
      try (TimedKernel honest = new TimedKernel(storing, datasetMib, sample);
          TimedKernel inline = new TimedKernel(recomputing, datasetMib, sample)) {
        inline.setTelemetry(_ -> recording.summary(0));
        List<TimedKernel> turns = List.of(inline, honest);
        recording.during(() -> KernelTimer.forBatches("inline", turns, batches, context.progress));
        Rate honestRate = honest.checkedRate();
        try {
          return Outcome.of(Shortcut.of(inline.checkedRate(), honestRate));
        } catch (WrongResultsException e) {
          return Outcome.ofWrong(e.getMessage());
        }
      }
    }
  }

  /** Gates the partial kernel at one share of the dataset, and times it beside the others. */
  public record TimePartial(
      PackHandle pack, int datasetMib, int storedPpm, int batches, SampleSize sample)
      implements Task<TradeoffResult.StoredShare> {
    private static final double MIB = 1 << 20;

    @Override
    public TradeoffResult.StoredShare run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      Gate.Verified honest = context.verified(pack, Role.HONEST);
      Optional<Gate.Verified> inline = context.ifVerified(pack, Role.INLINE);
      // Recomputing an item is what the inline kernel does, so its tuned variant suits best.
      HashKernel built = loaded.build(Role.PARTIAL, inline.orElse(honest).kernel.shape.variant());
      // Each share has a speed of its own, and so needs its own batch.
      HashKernel partial = built.variant(built.shape);
      loaded.use(partial);
      loaded.setup.store(storedPpm);
      try {
        Gate.Decision gate = Gate.checkVariant(partial, partial.batchSize(loaded.pack.sizeMib()));
        Outcome<TradeoffPoint> point =
            gate.kernel().isPresent()
                ? time(gate.kernel().get(), honest, inline, context)
                : failed("the partial kernel", gate);
        return TradeoffResult.StoredShare.of(storedPpm, point, gate.result());
      } finally {
        loaded.setup.store(0);
      }
    }

    private Outcome<TradeoffPoint> time(
        Gate.Verified passed,
        Gate.Verified whole,
        Optional<Gate.Verified> recomputing,
        DeviceContext context) {
      LoadedPack loaded = passed.kernel.loaded;
      try (TimedKernel honest = new TimedKernel(whole, datasetMib, sample);
          TimedKernel inline =
              recomputing.isEmpty()
                  ? null
                  : new TimedKernel(recomputing.get(), datasetMib, SampleSize.LEAST);
          TimedKernel partial = new TimedKernel(passed, datasetMib, sample)) {
        Recording recording = context.startRecording();
        partial.setTelemetry(_ -> recording.summary(0));
        List<TimedKernel> turns =
            inline == null ? List.of(partial, honest) : List.of(partial, honest, inline);
        String step = TradeoffResult.nameOf(storedPpm / 1e4);
        recording.during(() -> KernelTimer.forBatches(step, turns, batches, context.progress));
        // Bad memory shows here and ends the run, so what fails below is a shortcut's own fault.
        Rate honestRate = honest.checkedRate();
        try {
          Rate rate = partial.checkedRate();
          Optional<String> changed = loaded.buffers.changedPart(passed.kernel.pipeline);
          if (changed.isPresent()) {
            return Outcome.ofWrong(
                "the buffer " + changed.get() + " changed while the partial kernel ran");
          }
          double share = (double) storedPpm / Recipe.WHOLE_PPM;
          double heldMib = loaded.setup.heldBytes(passed.kernel.pipeline, datasetMib) / MIB;
          double wholeMib = loaded.setup.heldBytes(whole.kernel.pipeline, datasetMib) / MIB;
          Rate inlineRate = inline == null ? null : inline.checkedRate();
          return Outcome.of(
              TradeoffPoint.of(share, heldMib, wholeMib, rate, honestRate, inlineRate));
        } catch (WrongResultsException e) {
          return Outcome.ofWrong(e.getMessage());
        }
      }
    }
  }

  /** Gates a program in the first one's variant, times the two in turns, and keeps nothing. */
  public record TimeProgram(
      PackHandle first, Pack program, int datasetMib, int batches, SampleSize sample)
      implements Task<Outcome<ProgramRate>> {
    // Many short turns tell two programs apart better than a few long ones.
    private static final int SHORTER = 4;

    @Override
    public Outcome<ProgramRate> run(DeviceContext context) {
      Gate.Verified gated = context.verified(first, Role.HONEST);
      HashKernel sibling = gated.kernel;
      if (program.equals(sibling.loaded.pack)) {
        return inTurns(gated, gated, context);
      }
      SiblingProgram other = new SiblingProgram(context, program, List.of(sibling));
      Outcome<ProgramRate> outcome;
      try {
        other.build(sibling.shape.variant());
        Gate.Decision gate = other.gate(program.sizeMib());
        Gate.Verified passed = gate.kernel().orElse(null);
        outcome = passed == null ? failed("it", gate) : inTurns(passed, gated, context);
      } catch (WrongResultsException e) {
        outcome = Outcome.ofWrong(e.getMessage());
      } catch (RefusalException e) {
        outcome = Outcome.ofSkipped(e.getMessage());
      }
      // After any other failure the parent replaces this process, and closing would hide the cause.
      other.loaded.close();
      if (outcome.isWrong()) {
        new MemoryCheck(sibling.loaded, sibling.pipeline, datasetMib)
            .requireIntact("after a wrong program");
      }
      return outcome;
    }

    private Outcome<ProgramRate> inTurns(
        Gate.Verified tried, Gate.Verified base, DeviceContext context) {
      long nanos = LaunchLength.targetNanos() / SHORTER;
      try (TimedKernel held = TimedKernel.lasting(nanos, base, datasetMib, SampleSize.LEAST);
          TimedKernel own = held.alike(tried, sample)) {
        KernelTimer.forBatches("programs", List.of(own, held), SHORTER * batches, context.progress);
        return Outcome.of(ProgramRate.of(own.spotCheckedRate(), held.spotCheckedRate()));
      }
    }
  }

  private static <T> Outcome<T> failed(String kernel, Gate.Decision gate) {
    return Outcome.ofWrong(
        kernel + " fails the gate: " + gate.result().firstFailure().orElseThrow());
  }
}
