package gpubench.run.step;

import gpubench.results.MemoryMap;
import gpubench.results.step.MemoryResult;
import gpubench.text.Text;
import java.util.function.Consumer;

/**
 * Makes a memory map within a run, as the command 'memory' does, so that a study's page has one.
 */
final class MemoryStep implements Step {

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public MemoryResult pending(RunPlan plan) {
    return new MemoryResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return plan.later().memoryMap().usualCount()
        * MemoryMap.WIDTHS.size()
        * MemorySweep.SECONDS_FOR_A_POINT;
  }

  @Override
  public void run(StepContext context) {
    if (context.plan.later().memoryMap().usualCount() > 0) {
      context.attempt(() -> measure(context)).ifPresent(error -> context.missing(name(), error));
    }
  }

  private void measure(StepContext context) {
    Consumer<MemoryMap> save = soFar -> context.save(new MemoryResult(soFar));
    MemorySweep task =
        MemorySweep.of(
            context.plan.later().memoryMap(), context.device, context.plan.tuning().quick());
    MemoryMap map = context.timed(name(), () -> task.measureOn(context.bench, context.log, save));
    for (MemoryMap.Point point : map.points()) {
      context.missingUnlessMeasured(
          name() + " at " + Text.size(point.datasetMib()), point.outcome());
    }
    save.accept(map);
  }
}
