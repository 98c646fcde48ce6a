package gpubench.run;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Json;
import gpubench.Text;
import gpubench.bench.GateResult;
import gpubench.pack.Pack;
import java.time.temporal.ChronoUnit;

/** result.json, as docs/results.md describes it. */
final class ResultJson {
  private static final int SCHEMA = 1;

  private ResultJson() {}

  static ObjectNode of(RunRecord run) {
    ObjectNode json = Json.object().put("schema", SCHEMA).put("status", Text.word(run.status));
    if (run.error != null) {
      json.put("error", run.error);
    }
    json.put("label", run.label())
        .put("started", run.started.truncatedTo(ChronoUnit.SECONDS).toString());
    json.set("options", options(run.plan));
    json.set("device", Json.tree(run.device));
    json.set("pack", identity(run.plan.pack()));
    json.set("build", of(run.build));
    json.set("gate", of(run.gate));
    json.set("raw", of(run.raw));
    ArrayNode sweep = json.putArray("sweep");
    run.sweep.forEach((mib, point) -> sweep.addObject().put("dataset_mib", mib).setAll(of(point)));
    Pack pack2 = run.plan.pack2();
    json.set(
        "pack2",
        withGate(
            (pack2 == null ? Json.object() : identity(pack2)).setAll(of(run.pack2)),
            run.pack2Gate));
    json.set("inline", withGate(of(run.inline), run.inlineGate));
    ObjectNode recompile = json.putObject("recompile");
    run.recompile.forEach((compiler, timing) -> recompile.set(Text.word(compiler), of(timing)));
    return json;
  }

  static <T> ObjectNode of(Outcome<T> outcome) {
    return switch (outcome) {
      case Outcome.Measured<T>(T figures) -> (ObjectNode) Json.tree(figures);
      case Outcome.Partial<T>(T figures) -> ((ObjectNode) Json.tree(figures)).put("partial", true);
      case Outcome.Skipped<T>(String reason) -> Json.object().put("skipped", reason);
      case Outcome.Wrong<T>(String reason) ->
          Json.object().put("skipped", reason).put("wrong_results", true);
    };
  }

  private static ObjectNode withGate(ObjectNode step, Outcome<GateResult> gate) {
    gate.measured().ifPresent(result -> step.set("gate", Json.tree(result)));
    return step;
  }

  private static ObjectNode identity(Pack pack) {
    return Json.object().put("name", pack.name()).put("sha256", pack.sha256());
  }

  private static ObjectNode options(RunPlan plan) {
    return Json.object()
        .put("minutes", plan.minutes())
        .put("batches", plan.batches())
        .put("dataset_mib", plan.datasetMib())
        .put("iter", plan.compileSamples());
  }
}
