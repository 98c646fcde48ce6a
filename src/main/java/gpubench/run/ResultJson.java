package gpubench.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Pack;
import gpubench.result.Ceiling;
import gpubench.result.GateResult;
import gpubench.result.Rate;
import gpubench.result.Usage;
import gpubench.stored.ResultReader;
import gpubench.stored.RunResult;
import gpubench.text.Json;
import gpubench.text.Text;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

/** result.json, as docs/results.md describes it. */
final class ResultJson {

  private ResultJson() {}

  static ObjectNode of(RunRecord run) {
    ObjectNode json =
        Json.object().put("schema", RunResult.SCHEMA).put("status", Text.word(run.status));
    if (run.error != null) {
      json.put("error", run.error);
    }
    json.put("label", run.label())
        .put("started", run.started.truncatedTo(ChronoUnit.SECONDS).toString());
    json.set("warnings", Json.tree(Findings.warnings(run)));
    json.set("options", options(run.plan));
    json.set("device", Json.tree(run.device));
    json.set("pack", identity(run.plan.pack()));
    json.set("build", of(run.build));
    json.set("gate", of(run.gate));
    ObjectNode tuning = json.putObject("tuning");
    run.tuning.forEach((role, search) -> tuning.set(role.name(), of(search)));
    addRaw(json, run);
    ArrayNode sweep = json.putArray("sweep");
    run.sweep.forEach(
        (mib, point) ->
            sweep
                .addObject()
                .put("dataset_mib", mib)
                .setAll(withCeiling(point, run.ceiling(RunRecord.sweepStep(mib)))));
    json.set("in_cache", withCeiling(run.inCache, run.ceiling(RunRecord.IN_CACHE)));
    json.set("knee", of(Sweep.knee(run.sweep)));
    Pack pack2 = run.plan.pack2();
    json.set(
        "pack2",
        pack2 == null
            ? of(run.pack2)
            : withGate(
                identity(pack2)
                    .setAll(withCeiling(run.pack2, run.ceiling(RunRecord.packStep(pack2)))),
                run.pack2Gate));
    json.set("inline", withGate(of(run.inline), run.inlineGate));
    ObjectNode recompile = json.putObject("recompile");
    run.recompile.forEach((compiler, timing) -> recompile.set(Text.word(compiler), of(timing)));
    json.set("provenance", provenance(run));
    return json;
  }

  /** As a reader of the stored run will see it. */
  static RunResult readBack(RunRecord run) {
    return ResultReader.of(of(run), RunResult.FILE);
  }

  static <T> ObjectNode of(Outcome<T> outcome) {
    return switch (outcome) {
      case Outcome.Measured<T>(T figures) -> (ObjectNode) Json.tree(figures);
      case Outcome.Partial<T>(T figures) -> ((ObjectNode) Json.tree(figures)).put("partial", true);
      case Outcome.Skipped<T>(String reason) -> skipped(reason);
      case Outcome.Wrong<T>(String reason) -> skipped(reason).put("wrong_results", true);
    };
  }

  // The raw run's ceiling, telemetry and cost are the run's own, so they stand at the top level.
  private static void addRaw(ObjectNode json, RunRecord run) {
    ObjectNode raw = of(run.raw);
    JsonNode telemetry = raw.remove("telemetry");
    json.set("raw", raw);
    json.set("ceiling", of(run.ceiling(RunRecord.RAW)));
    json.set(
        "telemetry",
        telemetry != null
            ? telemetry
            : skipped(
                run.raw.soFar().isPresent()
                    ? "neither NVML nor amdgpu has sensors for this device"
                    : "the raw run has no figures"));
    Double price = run.plan.pricePerHour();
    if (price != null) {
      ObjectNode cost = json.putObject("cost").put("price_per_hour", price);
      run.raw
          .soFar()
          .ifPresent(rate -> cost.put("per_terahash", Findings.costPerTerahash(price, rate)));
    }
  }

  private static ObjectNode provenance(RunRecord run) {
    ObjectNode json = (ObjectNode) Json.tree(run.version);
    json.set("host", Json.tree(run.host));
    Usage usage = run.usage;
    if (usage != null) {
      json.set("binaries", Json.tree(usage.binaries()));
      json.put("peak_device_mib", usage.peakDeviceMib());
      if (usage.peakHostMib() != null && run.parentPeakMib != null) {
        json.put("peak_host_mib", usage.peakHostMib() + run.parentPeakMib);
      }
    }
    return json.set("step_seconds", Json.tree(run.secondsByStep));
  }

  private static ObjectNode withCeiling(Outcome<Rate> rate, Outcome<Ceiling> ceiling) {
    return rate.measured().isEmpty() ? of(rate) : of(rate).set("ceiling", of(ceiling));
  }

  private static ObjectNode withGate(ObjectNode step, Outcome<GateResult> gate) {
    gate.measured().ifPresent(result -> step.set("gate", Json.tree(result)));
    return step;
  }

  private static ObjectNode skipped(String reason) {
    return Json.object().put("skipped", reason);
  }

  private static ObjectNode identity(Pack pack) {
    return Json.object()
        .put("name", pack.name())
        .put("sha256", pack.sha256())
        .put("hash_id", pack.hashId())
        .put("summary", pack.design().summary())
        .set("files", Json.tree(pack.fileSha256()));
  }

  private static ObjectNode options(RunPlan plan) {
    ObjectNode json =
        Json.object()
            .put("lane", plan.devices().lane() == null ? "auto" : Text.word(plan.devices().lane()))
            .put(
                "device",
                plan.devices().all() ? "all" : Objects.toString(plan.devices().index(), "0"))
            .put("binding", Text.word(plan.target().binding()))
            .put("cuda_arch", Objects.toString(plan.target().cudaArchitecture(), "native"))
            .put("shape", plan.target().shape())
            .put("minutes", plan.minutes())
            .put("precision", plan.precision())
            .put("batches", plan.batches())
            .put("dataset_mib", plan.datasetMib())
            .put("iter", plan.compileSamples())
            .put("tune", plan.tuning().honest().toString())
            .put("tune_inline", plan.tuning().inline().toString())
            .put("quick", plan.tuning().quick())
            .put("ceiling", plan.ceiling());
    json.set("sweep", Json.tree(plan.sweepMib() == null ? "auto" : plan.sweepMib()));
    return json.removeNulls();
  }
}
