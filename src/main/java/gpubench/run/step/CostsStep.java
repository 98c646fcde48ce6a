package gpubench.run.step;

import gpubench.child.task.CostTasks.DescribeCosts;
import gpubench.child.task.CostTasks.TimeReference;
import gpubench.child.task.Task;
import gpubench.results.step.CostsResult;

/** Times one hash on one CPU core, and notes how long the dataset took. */
final class CostsStep implements Step {

  @Override
  public String name() {
    return "costs";
  }

  @Override
  public CostsResult pending(RunPlan plan) {
    return new CostsResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return plan.later().costs() ? 1 : 0;
  }

  @Override
  public void run(StepContext context) {
    if (!context.plan.later().costs()) {
      return;
    }
    context
        .attempt(() -> save(context, new DescribeCosts(context.handle, context.plan.datasetMib())))
        .ifPresent(error -> context.missing(name(), error));
    CostsResult.Costs soFar = context.result(CostsResult.class).costs();
    if (soFar != null && context.pack.algorithm().isPresent()) {
      context
          .attempt(
              () ->
                  save(
                      context, new TimeReference(context.handle, context.plan.datasetMib(), soFar)))
          .ifPresent(error -> context.missing("verification time", error));
    }
  }

  private void save(StepContext context, Task<CostsResult.Costs> task) {
    context.save(new CostsResult(context.timed(name(), task)));
  }
}
