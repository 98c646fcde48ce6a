package gpubench.report;

import gpubench.stored.RunResult;
import gpubench.stored.Runs;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run in a report, under a name that no other has. A price of 0 is unknown. */
record ReportedRun(String name, String origin, RunResult run, double pricePerHour) {
  static List<ReportedRun> of(List<Runs.Loaded> runs, Map<String, Double> priceByLabel) {
    Map<String, Long> uses =
        runs.stream()
            .collect(Collectors.groupingBy(each -> each.result().label(), Collectors.counting()));
    Map<String, Integer> seen = new HashMap<>();
    List<ReportedRun> members = new ArrayList<>();
    for (Runs.Loaded each : runs) {
      String label = each.result().label();
      members.add(
          new ReportedRun(
              Text.oneLine(label)
                  + (uses.getOrDefault(label, 1L) > 1
                      ? " #" + seen.merge(label, 1, Integer::sum)
                      : ""),
              each.origin(),
              each.result(),
              priceByLabel.getOrDefault(label, each.result().cost().pricePerHour())));
    }
    return members;
  }

  /**
   * A rate counts in a ranking only if its hashes were checked, and nothing in the run was wrong.
   */
  boolean isRanked() {
    return run.raw().isMeasured() && run.raw().unverified().isEmpty() && !run.gaveWrongResults();
  }

  double rate() {
    return isRanked() ? run.raw().mhashPerS() : 0;
  }

  double mhashPerJoule() {
    return isRanked() && run.telemetry().joulesPerMhash() > 0
        ? 1 / run.telemetry().joulesPerMhash()
        : 0;
  }

  double ghashPerUnitOfMoney() {
    return isRanked() && pricePerHour > 0
        ? 1000 / RunResult.Cost.of(pricePerHour, rate()).perTerahash()
        : 0;
  }

  double noise() {
    return run.raw().statistics().ci95Relative();
  }

  String note() {
    int warnings = run.warnings().size();
    return Stream.of(
            run.isComplete() ? "" : run.status(),
            run.raw().unverified().isEmpty() ? "" : "unverified",
            warnings == 0 ? "" : warnings + (warnings == 1 ? " warning" : " warnings"))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }
}
