package gpubench.report;

import gpubench.result.Description;
import gpubench.result.MainRate;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.stats.Statistics;
import gpubench.stored.Runs;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run in a report, under a name that no other has. */
record ReportedRun(String name, String origin, Run run, Description description) {
  static List<ReportedRun> of(List<Runs.Loaded> runs, Map<String, Double> priceByLabel) {
    Map<String, Long> uses =
        runs.stream()
            .collect(Collectors.groupingBy(each -> each.result().label(), Collectors.counting()));
    Map<String, Integer> seen = new HashMap<>();
    List<ReportedRun> members = new ArrayList<>();
    for (Runs.Loaded each : runs) {
      String label = each.result().label();
      MainRate main = each.result().result(MainRate.class);
      Run run = each.result().with(main.at(priceByLabel.getOrDefault(label, main.pricePerHour())));
      members.add(
          new ReportedRun(
              Text.oneLine(label)
                  + (uses.getOrDefault(label, 1L) > 1
                      ? " #" + seen.merge(label, 1, Integer::sum)
                      : ""),
              each.origin(),
              run,
              new Description(run)));
    }
    return members;
  }

  /** A rate is ranked only if its hashes were checked, and nothing in the run was wrong. */
  boolean isRanked() {
    return run.rate().filter(rate -> rate.unverified() == null).isPresent()
        && !run.gaveWrongResults();
  }

  double rate() {
    return isRanked() ? run.rate().orElseThrow().mhashPerS() : 0;
  }

  double mhashPerJoule() {
    return isRanked() ? run.result(MainRate.class).mhashPerJoule() : 0;
  }

  double pricePerHour() {
    return run.result(MainRate.class).pricePerHour();
  }

  double ghashPerUnitOfMoney() {
    return isRanked() && pricePerHour() > 0 ? 1000 / run.result(MainRate.class).perTerahash() : 0;
  }

  double noise() {
    return run.rate().flatMap(Rate::spread).map(Statistics::ci95Relative).orElse(0.0);
  }

  String note() {
    int warnings = run.warnings().size();
    return Stream.of(
            run.isComplete() ? "" : run.status(),
            run.rate().map(Rate::unverified).isEmpty() ? "" : "unverified",
            warnings == 0 ? "" : warnings + (warnings == 1 ? " warning" : " warnings"))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }
}
