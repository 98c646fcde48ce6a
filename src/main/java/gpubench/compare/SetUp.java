package gpubench.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.stored.RunResult;
import gpubench.text.Text;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What two runs were measured with. */
final class SetUp {
  /** A side that lacks the item has "none". */
  record Difference(String what, String base, @JsonProperty("new") String later) {}

  private SetUp() {}

  static List<Difference> differences(RunResult base, RunResult later) {
    Map<String, String> before = facts(base);
    Map<String, String> after = facts(later);
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .map(
            what ->
                new Difference(
                    what, before.getOrDefault(what, "none"), after.getOrDefault(what, "none")))
        .filter(difference -> !difference.base().equals(difference.later()))
        .toList();
  }

  private static Map<String, String> facts(RunResult run) {
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("card", run.device().title());
    facts.put("card's UUID", run.device().uuid());
    facts.put("power limit, W", figure(run.telemetry().before().powerLimitWatts()));
    facts.put("driver", run.device().driver());
    facts.put("toolkit", run.device().toolkit());
    facts.put("lane", run.device().lane());
    facts.put("binding", run.device().binding());
    facts.put("pack", run.pack().name());
    facts.put("shape", run.build().shape());
    run.tuning()
        .forEach(
            (kernel, search) ->
                facts.put(
                    "tuning of the " + kernel + " kernel", search.chosen() + search.skipped()));
    run.pack().files().forEach((file, sha256) -> facts.put("source " + file, brief(sha256)));
    run.pack2()
        .files()
        .forEach((file, sha256) -> facts.put("second pack's source " + file, brief(sha256)));
    for (String kernel : List.of("honest", "inline")) {
      Optional.ofNullable(run.provenance().binaries().get(run.pack().name() + " " + kernel))
          .ifPresent(
              binary -> {
                facts.put(kernel + " kernel's compiler", binary.compiler());
                facts.put(kernel + " kernel's flags", String.join(" ", binary.flags()));
                facts.put(kernel + " kernel's registers", figure(binary.registers()));
              });
    }
    run.recompile()
        .forEach((compiler, timing) -> facts.put(compiler + " version", timing.version()));
    facts.put("minutes", figure(run.options().minutes()));
    facts.put("batches", figure(run.options().batches()));
    facts.put("host CPU", run.provenance().host().cpu());
    facts.put("host cores", figure(run.provenance().host().cores()));
    facts.put("system", run.provenance().host().os());
    facts.put(
        "gpubench", (run.provenance().version() + " " + brief(run.provenance().commit())).strip());
    facts.values().removeIf(String::isEmpty);
    return facts;
  }

  private static String brief(String digest) {
    return digest.substring(0, Math.min(12, digest.length()));
  }

  private static String figure(double value) {
    return value == 0
        ? ""
        : new BigDecimal(Text.figure(value, 2)).stripTrailingZeros().toPlainString();
  }
}
