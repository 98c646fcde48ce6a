package gpubench.results.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.device.DeviceInfo;
import gpubench.pack.recipe.Role;
import gpubench.results.Description;
import gpubench.results.Metric;
import gpubench.results.Preparation;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Tag;
import gpubench.results.Telemetry;
import gpubench.system.Host;
import gpubench.system.Version;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the differences in how two runs were measured. */
final class SetUp {
  /** A side that lacks the item has "none". */
  record Difference(String what, String base, @JsonProperty("new") String later) {}

  // For these options, the value that the run chose is listed under the same name.
  private static final Set<String> SETTLED = Set.of("lane", "binding", "shape");

  private SetUp() {}

  static List<Difference> differences(Run base, Run later) {
    Map<String, String> before = facts(base);
    Map<String, String> after = facts(later);
    Set<String> items = new LinkedHashSet<>(before.keySet());
    items.addAll(after.keySet());
    List<Difference> all = new ArrayList<>();
    for (String what : items) {
      all.add(
          new Difference(
              what, before.getOrDefault(what, "none"), after.getOrDefault(what, "none")));
    }
    all.removeIf(item -> item.base.equals(item.later));
    return all;
  }

  /** Whether both runs built the same source, with the same options and the same compiler. */
  static boolean sameSource(Run base, Run later) {
    return base.pack().sha256().equals(later.pack().sha256())
        && base.driverAndToolkit().equals(later.driverAndToolkit())
        && Stream.of("tune", "shape", "cuda_arch")
            .allMatch(name -> Objects.equals(base.options().get(name), later.options().get(name)));
  }

  /** Whether the tuner also chose the same variant of that source. */
  static boolean sameKernel(Run base, Run later) {
    return sameSource(base, later) && honestVariant(base).equals(honestVariant(later));
  }

  private static String honestVariant(Run run) {
    return run.result(Preparation.class).choice(Role.HONEST.name());
  }

  private static Map<String, String> facts(Run run) {
    DeviceInfo device = run.device();
    Host host = run.provenance().host();
    Version version = run.provenance().gpubench();
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("card", device.title());
    facts.put("card's UUID", Objects.toString(device.uuid(), ""));
    Telemetry sensors = run.rate().map(Rate::telemetry).orElse(null);
    Double limit = sensors == null ? null : sensors.before().powerLimitWatts();
    facts.put("power limit, W", limit == null || limit == 0 ? "" : Text.plain(limit, 2));
    facts.put("driver", device.driver());
    facts.put("toolkit", device.toolkit());
    facts.put("lane", Text.word(device.lane()));
    facts.put("binding", device.binding());
    facts.put("pack", run.pack().name());
    facts.put("pack's summary", run.pack().summary());
    for (Metric metric : Description.of(run).metrics()) {
      if (metric.tag().is(Tag.Use.SET_UP)) {
        facts.put(metric.label(), metric.text());
      }
    }
    for (Map.Entry<String, Object> option : run.options().entrySet()) {
      Object value = option.getValue();
      facts.put(
          option.getKey() + (SETTLED.contains(option.getKey()) ? " asked for" : ""),
          value instanceof Number number ? Text.plain(number.doubleValue(), 6) : value.toString());
    }
    facts.remove(StudyPoint.OPTION);
    facts.put("host CPU", Objects.toString(host.cpu(), ""));
    facts.put("host cores", host.cores() == 0 ? "" : String.valueOf(host.cores()));
    facts.put("system", host.os());
    String commit = Text.brief(Objects.toString(version.commit(), ""));
    facts.put("gpubench", (version.version() + " " + commit).strip());
    facts.values().removeIf(String::isEmpty);
    return facts;
  }
}
