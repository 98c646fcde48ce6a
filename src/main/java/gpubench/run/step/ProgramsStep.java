package gpubench.run.step;

import gpubench.child.task.TimeProgram;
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

/** Times a pack's programs over its dataset, each in turns with the first. */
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
    if (count < asked) {
      context.missing(
          count == 1 ? name() : "programs " + (count + 1) + " to " + asked,
          "pack "
              + first.name()
              + (count == 1
                  ? " has no program generator"
                  : " has only " + count + " over this dataset"));
    }
    Programs programs = new Programs(first);
    List<ProgramsResult.Program> entries = new ArrayList<>();
    // The first takes turns with itself too, which shows what noise alone does.
    for (int places = 0; count > 1 && places < count; places++) {
      String step = "program " + (places + 1) + " of " + count;
      Map<String, String> changed = Map.of();
      Outcome<ProgramRate> rate;
      Recovery recovery = context.recovery();
      try {
        Programs.Drawn drawn =
            places == 0 ? new Programs.Drawn(first, Map.of(), 0) : programs.after(places);
        changed = drawn.changed();
        rate = time(step, drawn.pack(), context);
      } catch (BenchException e) {
        recovery.recoverFrom(e);
        rate = context.missing(step, e);
      }
      entries.add(new ProgramsResult.Program(places + 1, changed, rate));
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
