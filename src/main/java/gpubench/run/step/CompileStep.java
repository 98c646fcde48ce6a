package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.CompileTasks.TimeCompiler;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.results.Outcome;
import gpubench.results.Preparation;
import gpubench.results.step.CompileResult;
import gpubench.results.step.CompileResult.CompileTiming;
import gpubench.results.step.CompileResult.TimedCompiler;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.time.Duration;
import java.util.Collections;

/** Times each compiler. Each gets a process of its own, so that a crash loses only its own time. */
record CompileStep(String name) implements Step {
  private static final int TIMEOUT_FACTOR = 5;

  @Override
  public CompileResult pending(RunPlan plan) {
    return new CompileResult(
        new CompileResult.Timings(Outcome.pending(), Outcome.pending(), Outcome.pending()));
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    RunOptions.LaterSteps asked = plan.later();
    return asked.compileTimes() ? USUAL_SECONDS * (1 + asked.compileSamples()) : 0;
  }

  @Override
  public boolean runsAlone() {
    return true;
  }

  @Override
  public void run(StepContext context) {
    for (TimedCompiler compiler : TimedCompiler.values()) {
      String step = "compile with " + Text.word(compiler);
      Outcome<CompileTiming> timing =
          context.callAndRecordTime(step, () -> time(step, compiler, context));
      context.save(context.result(CompileResult.class).with(compiler, timing));
    }
  }

  private Outcome<CompileTiming> time(String step, TimedCompiler compiler, StepContext context) {
    if (!context.plan.later().compileTimes()) {
      return Outcome.ofSkipped("left out with --no-compile-times");
    }
    // A CPU has no CUDA compilers, and starting a process to find that out takes seconds.
    if (compiler != TimedCompiler.OPENCL && context.device.kind() == DeviceInfo.Kind.CPU) {
      return context.skip(step, TimeCompiler.notListed(Lane.Name.CUDA));
    }
    // A compiler's timeout grows with the slowest build of this run.
    Preparation.BuildTimes build = context.result(Preparation.class).build().value();
    double slowestMs = build == null ? 0 : Collections.max(build.kernelsMs().values());
    Duration allowance = Duration.ofMillis((long) (TIMEOUT_FACTOR * slowestMs));
    int samples = context.plan.later().compileSamples();
    TimeCompiler task = new TimeCompiler(compiler, context.pack, context.device, samples);
    try (Bench bench =
        context.starter.startOptional(context.plan.target(), allowance, context.log)) {
      CompileTiming timing = bench.call(task);
      context.log.note(step + ": " + Text.fixed(timing.medianMs(), 0) + " ms");
      return Outcome.of(timing);
    } catch (UnavailableException | BadInputException absent) {
      // A compiler that is not installed, or for which the pack has no source, has not failed.
      return context.skip(step, absent.getMessage());
    } catch (BenchException e) {
      // Every rate has been checked by now, so even a fault of the card loses only this time.
      return context.missing(step, e);
    }
  }
}
