package gpubench.run.step;

import gpubench.child.task.ComparisonTasks.TimeProgram;
import gpubench.pack.Pack;
import gpubench.pack.Programs;
import gpubench.results.Outcome;
import gpubench.results.step.ProgramRate;
import gpubench.results.step.ProgramsResult;
import gpubench.run.process.Recovery;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Times several programs of a pack over one dataset. Each alternates with the pack's own program,
 * so that drift cancels out of their ratio.
 */
final class ProgramsStep implements Step {

  @Override
  public String name() {
    return "programs";
  }

  @Override
  public ProgramsResult pending(RunPlan plan) {
    return new ProgramsResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    int count = count(plan);
    return count == 1 ? 0 : count * (2 + 0.4 * plan.batches());
  }

  @Override
  public void run(StepContext context) {
    int asked = context.plan.later().programs();
    if (asked == 1) {
      return;
    }
    Pack first = context.pack;
    int count = count(context.plan);
    if (count == 1) {
      context.missing(name(), "pack " + first.name() + " has no program generator");
      return;
    }
    if (count < asked) {
      context.missing(
          "programs " + (count + 1) + " to " + asked,
          "pack " + first.name() + " has only " + count + " over this dataset");
    }
    Programs programs = new Programs(first);
    List<ProgramsResult.Program> entries = new ArrayList<>();
    // The first program is also timed against itself, which measures the noise.
    for (int index = 0; index < count; index++) {
      String step = "program " + (index + 1) + " of " + count;
      Map<String, String> changed = Map.of();
      Outcome<ProgramRate> rate;
      Recovery recovery = context.recovery();
      try {
        Programs.Drawn drawn =
            index == 0 ? new Programs.Drawn(first, Map.of(), 0) : programs.after(index);
        changed = drawn.changed();
        rate = time(step, drawn.pack(), context);
      } catch (BenchException e) {
        recovery.recoverFrom(e);
        rate = context.missing(step, e);
      }
      entries.add(new ProgramsResult.Program(index + 1, changed, rate));
      context.save(new ProgramsResult(List.copyOf(entries)));
    }
  }

  private Outcome<ProgramRate> time(String step, Pack program, StepContext context) {
    RunPlan plan = context.plan;
    Outcome<ProgramRate> rate =
        context.timed(
            name(),
            new TimeProgram(
                context.handle, program, plan.datasetMib(), plan.batches(), plan.sampleSize()));
    ProgramRate found = rate.value();
    if (found != null) {
      context.log.note(
          String.format(
              "%s: %s, %s of the first's",
              step, found.batches().inWords(), Text.fixed(found.ratio(), 3)));
    }
    context.missingUnlessMeasured(step, rate);
    return rate;
  }

  /** Returns how many programs will be timed. */
  private static int count(RunPlan plan) {
    int asked = plan.later().programs();
    return asked == 1 ? 1 : Math.min(asked, new Programs(plan.pack()).count());
  }
}
