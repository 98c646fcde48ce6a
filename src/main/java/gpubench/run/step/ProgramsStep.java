package gpubench.run.step;

import gpubench.child.task.ComparisonTasks.TimeProgram;
import gpubench.child.task.PackHandle;
import gpubench.pack.Pack;
import gpubench.pack.Programs;
import gpubench.results.Outcome;
import gpubench.results.step.ProgramsResult;
import gpubench.results.step.ProgramsResult.ProgramRate;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Times several programs of a pack over one dataset. Each alternates with the pack's own program,
 * so that drift cancels out of their ratio.
 */
record ProgramsStep(String name) implements Step {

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
      context.missing(name, "pack " + first.name() + " has no program generator");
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
      int later = index;
      Map<String, String> changed = new LinkedHashMap<>();
      Outcome<ProgramRate> rate =
          context.measure(
              step,
              () -> {
                Programs.Drawn drawn =
                    later == 0 ? new Programs.Drawn(first, Map.of(), 0) : programs.after(later);
                changed.putAll(drawn.changed());
                return context.callAndRecordTime(
                    name, task(drawn.pack(), context.handle, context.plan));
              });
      rate.figures().ifPresent(found -> context.log.note(step + ": " + inWords(found)));
      entries.add(new ProgramsResult.Program(index + 1, changed, rate));
      context.save(new ProgramsResult(List.copyOf(entries)));
    }
  }

  private static TimeProgram task(Pack program, PackHandle first, RunPlan plan) {
    return new TimeProgram(first, program, plan.datasetMib(), plan.batches(), plan.sampleSize());
  }

  private static String inWords(ProgramRate rate) {
    return rate.batches().inWords() + ", " + Text.fixed(rate.ratio(), 3) + " of the first's";
  }

  /** Returns how many programs will be timed. */
  private static int count(RunPlan plan) {
    int asked = plan.later().programs();
    return asked == 1 ? 1 : Math.min(asked, new Programs(plan.pack()).count());
  }
}
