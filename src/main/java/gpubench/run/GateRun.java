package gpubench.run;

import gpubench.child.task.CollectAnswers;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.GateKernel;
import gpubench.child.task.Task;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Preparation;
import gpubench.run.step.StepContext;
import gpubench.serve.Serve;
import gpubench.serve.WorkerProcess;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What comes before the steps: the first kernels, the dataset and the gate. */
record GateRun(StepContext context) {
  /** Builds no more than the gate needs, so that its verdict comes early. */
  void build() {
    context.bench.call(new StartReference(context.pack));
    context.kernels.build(context.pack, Role.FILL, Variant.DEFAULT);
    context.kernels.build(context.pack, Role.HONEST, context.plan.tuning().honest().variant());
  }

  /** The worker needs a pack that has passed, so one gate serves for both. */
  void gate(RunFolder folder) {
    context.timed("dataset", this::reserveDataset);
    GateResult gate = context.timed("gate", new GateKernel(context.pack, Role.HONEST));
    Preparation before = context.result(Preparation.class);
    context.save(new Preparation(before.build(), Outcome.of(gate), before.tuning()));
    gate.lines().forEach(context.log::note);
    gate.requirePassed(context.pack);
    Map<String, String> answers =
        context.timed("gate", new CollectAnswers(context.pack, context.plan.datasetMib()));
    folder.update(run -> run.with(run.pack().withAnswers(answers)));
    List<String> replies = new ArrayList<>();
    Serve.run(
        new WorkerProcess(
            context.bench,
            context.device,
            context.pack,
            context.plan.tuning().honest().variant(),
            () -> context.bench),
        context.pack.name(),
        folder.run().label(),
        new StringReader("quit\n"),
        line -> replies.add(line.strip()),
        context.log);
    folder.add("serve-ready.txt", replies);
    replies.forEach(reply -> context.log.note("worker: " + reply));
  }

  /** Where a smaller dataset is a prefix of a larger one, one build serves every step. */
  private boolean reserveDataset() {
    Pack pack = context.pack;
    int needed = Math.max(context.plan.datasetMib(), pack.datasetMib());
    int wanted =
        context.plan.steps().stream()
            .map(step -> step.largestDatasetMib(context))
            .reduce(needed, Math::max);
    if (!pack.recipe(context.device.lane()).guarantees(Guarantee.PREFIX_DATASET)) {
      return context.bench.call(new Reserve(pack, pack.datasetMib()));
    }
    // If only the larger dataset fails, the step that wants it will report that.
    if (wanted > needed
        && context.attempt(() -> context.bench.call(new Reserve(pack, wanted))).isEmpty()) {
      return true;
    }
    return context.bench.call(new Reserve(pack, needed));
  }

  /** Starts on the CPU reference, which the gate will need, and returns at once. */
  private record StartReference(Pack pack) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).startReference();
    }
  }

  /** Builds a dataset of at least this size now, so that a lack of memory shows early. */
  private record Reserve(Pack pack, int datasetMib) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      context.loaded(pack).reserve(datasetMib);
    }
  }
}
