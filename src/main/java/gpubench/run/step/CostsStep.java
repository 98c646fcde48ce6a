package gpubench.run.step;

import gpubench.child.task.Task;
import gpubench.child.task.TimingTasks.DescribeCosts;
import gpubench.child.task.TimingTasks.TimeReference;
import gpubench.results.step.CostsResult;

/** Records what a verifier pays: the time to build the dataset, and to hash on one CPU core. */
record CostsStep(String name) implements Step {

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
    int mib = context.plan.datasetMib();
    measure(context, name, new DescribeCosts(context.handle, mib));
    CostsResult.Costs soFar = context.result(CostsResult.class).costs();
    if (soFar != null && context.pack.algorithm().isPresent()) {
      measure(context, "verification time", new TimeReference(context.handle, mib, soFar));
    }
  }

  private void measure(StepContext context, String figure, Task<CostsResult.Costs> task) {
    context
        .attempt(() -> context.save(new CostsResult(context.callAndRecordTime(name, task))))
        .ifPresent(error -> context.missing(figure, error));
  }
}
