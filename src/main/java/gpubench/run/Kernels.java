package gpubench.run;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.recipe.Role;
import gpubench.result.Tuning;
import gpubench.task.Bench;
import gpubench.task.Build;
import gpubench.task.Tune;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.Map;

/** A run's kernels: builds them, tunes them, and keeps the record of both. */
final class Kernels {
  private final Bench bench;
  private final TuningPlan plan;
  private final DeviceInfo device;
  private final Steps steps;
  private final String shape;
  private final Map<String, Double> buildMs = new LinkedHashMap<>();
  private double tunedSeconds;

  Kernels(Bench bench, RunPlan plan, DeviceInfo device, Steps steps) {
    this.bench = bench;
    this.plan = plan.tuning();
    this.device = device;
    this.steps = steps;
    shape =
        plan.pack()
            .shapeFor(
                device.features(), plan.target().shape(), this.plan.honest().variant(), "--tune")
            .name();
    plan.pack()
        .requireVariant(
            device.features(),
            plan.target().shape(),
            this.plan.inline().variant(),
            "--tune-inline");
  }

  /** A variant takes the place of the one before it, in the build time too. */
  void build(Pack pack, Role role, Variant variant) {
    if (!pack.roles(device.lane()).contains(role)) {
      return;
    }

    buildMs.put(
        pack.name() + " " + role.name(),
        steps.timed("build", () -> bench.call(new Build(pack, role, variant))));
    RunRecord.Build build = new RunRecord.Build(totalMs(), shape, new LinkedHashMap<>(buildMs));
    steps.update(run -> run.build = new Outcome.Measured<>(build));
  }

  void announce() {
    steps
        .log()
        .note(
            "build: "
                + Text.fixed(totalMs(), 0)
                + " ms for "
                + buildMs.size()
                + " kernels in the shape "
                + shape);
  }

  /** For a kernel that has passed the gate. Returns the variant that is in use afterwards. */
  Variant tune(Pack pack, Role role, int datasetMib) {
    boolean honest = role.equals(Role.HONEST);
    TuningPlan.Choice choice = honest ? plan.honest() : plan.inline();
    if (!choice.search()) {
      steps.update(
          run ->
              run.tuning.put(
                  role,
                  new Outcome.Skipped<>(
                      choice.equals(TuningPlan.Choice.NONE)
                          ? "it was turned off"
                          : "pinned to " + choice)));
      return choice.variant();
    }
    String step = "tune " + role.name();
    double seconds = honest ? plan.honestSeconds(device) : plan.seconds(device) - tunedSeconds;
    Tuning tuning = steps.timed(step, () -> bench.call(new Tune(pack, role, datasetMib, seconds)));
    tunedSeconds += Math.min(tuning.seconds(), seconds);
    steps.update(run -> run.tuning.put(role, new Outcome.Measured<>(tuning)));
    long tried =
        tuning.candidates().stream().filter(candidate -> candidate.skipped() == null).count();
    steps
        .log()
        .note(
            step
                + ": "
                + tuning.chosen()
                + ", the best of "
                + tried
                + " in "
                + Text.fixed(tuning.seconds(), 1)
                + " s");
    build(pack, role, tuning.chosen());
    return tuning.chosen();
  }

  private double totalMs() {
    return buildMs.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
