package gpubench.run.step;

import gpubench.results.MemoryMap;
import gpubench.results.MemoryMap.MemoryResult;
import gpubench.text.Text;
import java.util.function.Consumer;

/** Makes the memory map of the command 'memory' within a run, so that a study's page has one. */
record MemoryStep(String name) implements Step {

  @Override
  public MemoryResult pending(RunPlan plan) {
    return new MemoryResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    int points = plan.later().memoryMap().usualCount() * MemoryMap.WIDTHS.size();
    return points * MemorySweep.SECONDS_FOR_A_POINT;
  }

  @Override
  public void run(StepContext context) {
    if (context.plan.later().memoryMap().usualCount() > 0) {
      context.attempt(() -> measure(context)).ifPresent(error -> context.missing(name, error));
    }
  }

  private void measure(StepContext context) {
    Consumer<MemoryMap> save = soFar -> context.save(new MemoryResult(soFar));
    SweepSizes sizes = context.plan.later().memoryMap();
    MemorySweep task = MemorySweep.of(sizes, context.device, context.plan.tuning().quick());
    MemoryMap map =
        context.callAndRecordTime(name, () -> task.measureOn(context.bench, context.log, save));
    for (MemoryMap.Point point : map.points()) {
      context.missingUnlessMeasured(name + " at " + Text.size(point.datasetMib()), point.outcome());
    }
    save.accept(map);
  }
}
