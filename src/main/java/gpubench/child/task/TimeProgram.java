package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.gate.SiblingProgram;
import gpubench.child.kernel.HashKernel;
import gpubench.child.timing.KernelTimer;
import gpubench.child.timing.TimedKernel;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.step.ProgramRate;
import gpubench.system.error.RefusalException;
import gpubench.system.error.WrongResultsException;
import java.util.List;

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
    if (program.equals(sibling.loaded.pack())) {
      return inTurns(gated, gated, context);
    }
    SiblingProgram other = new SiblingProgram(context, program, List.of(sibling));
    Outcome<ProgramRate> outcome;
    try {
      other.build(sibling.shape.variant());
      Gate.Decision gate = other.gate(program.datasetMib());
      outcome =
          gate.kernel().isPresent()
              ? inTurns(gate.kernel().get(), gated, context)
              : Outcome.ofWrong("it fails the gate: " + gate.result().firstFailure().orElseThrow());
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
