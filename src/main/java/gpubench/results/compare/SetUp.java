package gpubench.results.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.device.DeviceInfo;
import gpubench.pack.recipe.Role;
import gpubench.results.Description;
import gpubench.results.Preparation;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.system.Host;
import gpubench.system.Version;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** What two runs were measured with. */
final class SetUp {
  /** A side that lacks the item has "none". */
  record Difference(String what, String base, @JsonProperty("new") String later) {}

  // These options are also listed as the run settled them.
  private static final Set<String> SETTLED = Set.of("lane", "binding", "shape");

  private SetUp() {}

  static List<Difference> differences(Run base, Run later) {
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
    facts.put(
        "power limit, W",
        figure(
            run.rate()
                .map(Rate::telemetry)
                .map(sensors -> sensors.before().powerLimitWatts())
                .orElse(0.0)));
    facts.put("driver", device.driver());
    facts.put("toolkit", device.toolkit());
    facts.put("lane", Text.word(device.lane()));
    facts.put("binding", device.binding());
    facts.put("pack", run.pack().name());
    facts.put("pack's summary", run.pack().summary());
    facts.putAll(new Description(run).setUp);
    run.options()
        .forEach(
            (name, value) ->
                facts.put(
                    SETTLED.contains(name) ? name + " asked for" : name,
                    value instanceof Number number
                        ? Text.plain(number.doubleValue(), 6)
                        : value.toString()));
    facts.remove(StudyPoint.OPTION);
    facts.put("host CPU", Objects.toString(host.cpu(), ""));
    facts.put("host cores", figure(host.cores()));
    facts.put("system", host.os());
    facts.put(
        "gpubench",
        (version.version() + " " + Text.brief(Objects.toString(version.commit(), ""))).strip());
    facts.values().removeIf(String::isEmpty);
    return facts;
  }

  private static String figure(double value) {
    return value == 0 ? "" : Text.plain(value, 2);
  }
}
