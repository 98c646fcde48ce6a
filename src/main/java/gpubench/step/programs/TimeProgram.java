package gpubench.step.programs;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.gate.Gate;
import gpubench.gate.MemoryCheck;
import gpubench.kernel.HashKernel;
import gpubench.kernel.LaunchSize;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.recipe.Role;
import gpubench.result.Outcome;
import gpubench.task.DeviceContext;
import gpubench.task.Recovery;
import gpubench.task.Task;
import gpubench.timing.SampleSize;
import gpubench.timing.TimedLaunches;
import gpubench.timing.Timer;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Gates a program in the first one's variant, times the two in turns, and keeps nothing. */
record TimeProgram(Pack first, Pack program, int datasetMib, int batches, SampleSize sample)
    implements Task<Outcome<ProgramRate>> {
  // Many short turns tell two programs apart better than a few long ones.
  private static final int SHORTER = 4;

  @Override
  public Outcome<ProgramRate> run(DeviceContext context) {
    Gate.Verified gated = context.verified(first, Role.HONEST);
    HashKernel sibling = gated.kernel;
    if (program.equals(first)) {
      return inTurns(gated, gated, context);
    }
    boolean shares = first.sharesDatasetWith(program);
    LoadedPack loaded =
        shares
            ? new LoadedPack(sibling.loaded, program)
            : new LoadedPack(context.device(), program, context.target.shape());
    Outcome<ProgramRate> outcome;
    try {
      BooleanSupplier untouched = context.device().checks().seal(sibling.loaded.setup());
      HashKernel kernel = loaded.build(Role.HONEST, sibling.shape.variant());
      Gate.Verdict gate =
          shares ? Gate.checkProgram(kernel, sibling, untouched) : Gate.check(loaded, Role.HONEST);
      outcome =
          gate.kernel()
              .map(passed -> inTurns(passed, gated, context))
              .orElseGet(
                  () ->
                      Outcome.ofWrong(
                          "it fails the gate: " + gate.result().firstFailure().orElseThrow()));
    } catch (BenchException e) {
      // After any other failure the parent replaces this process, and closing would hide the cause.
      if (e.failure() != Failure.WRONG_RESULTS && !Recovery.isARefusal(e)) {
        throw e;
      }
      outcome =
          e.failure() == Failure.WRONG_RESULTS
              ? Outcome.ofWrong(e.getMessage())
              : Outcome.ofSkipped(e.getMessage());
    }
    loaded.close();
    if (outcome.isWrong()) {
      new MemoryCheck(sibling.loaded, sibling.pipeline, datasetMib)
          .requireIntact("after a wrong program");
    }
    return outcome;
  }

  private Outcome<ProgramRate> inTurns(
      Gate.Verified tried, Gate.Verified base, DeviceContext context) {
    long nanos = LaunchSize.targetNanos() / SHORTER;
    try (TimedLaunches held = TimedLaunches.lasting(nanos, base, datasetMib, SampleSize.LEAST);
        TimedLaunches own = held.alike(tried, sample)) {
      Timer.forBatches("programs", List.of(own, held), SHORTER * batches, context.progress);
      return Outcome.of(ProgramRate.of(own.spotCheckedRate(), held.spotCheckedRate()));
    }
  }
}
