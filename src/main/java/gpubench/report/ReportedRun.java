package gpubench.report;

import gpubench.result.Description;
import gpubench.result.Doubt;
import gpubench.result.MainRate;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StudyPoint;
import gpubench.stats.Statistics;
import gpubench.stored.Runs;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run in a report, under a name that no other of its hash has. */
record ReportedRun(String name, String origin, Run run, Description description) {
  static List<ReportedRun> of(List<Runs.Loaded> runs, Map<String, Double> priceByLabel) {
    Map<List<String>, Long> uses =
        runs.stream()
            .collect(Collectors.groupingBy(each -> identity(each.result()), Collectors.counting()));
    Map<List<String>, Integer> seen = new HashMap<>();
    List<ReportedRun> members = new ArrayList<>();
    for (Runs.Loaded each : runs) {
      String label = each.result().label();
      MainRate main = each.result().result(MainRate.class);
      Run run = each.result().with(main.at(priceByLabel.getOrDefault(label, main.pricePerHour())));
      members.add(
          new ReportedRun(
              Text.oneLine(identity(run).getFirst())
                  + (uses.getOrDefault(identity(run), 1L) > 1
                      ? " #" + seen.merge(identity(run), 1, Integer::sum)
                      : ""),
              each.origin(),
              run,
              new Description(run)));
    }
    return members;
  }

  /** A study's points share their label, and are told apart by their sections. */
  private static List<String> identity(Run run) {
    return StudyPoint.of(run)
        .map(
            point ->
                List.of(
                    run.label() + (point.repeat() ? ", again" : ""),
                    run.pack().hashId() + " " + run.datasetMib()))
        .orElse(List.of(run.label()));
  }

  /** A rate is ranked only if it has no mark, and its run neither failed nor gave wrong results. */
  boolean isRanked() {
    return run.rate().filter(Rate::isTrusted).isPresent()
        && !run.gaveWrongResults()
        && !run.status().equals(Run.FAILED);
  }

  /** Returns the name, with whatever a reader of a ranking should know about its rate. */
  String nameWithDoubts() {
    String kinds =
        Doubt.kinds(
            run.doubts().stream()
                .filter(doubt -> List.of(MainRate.NAME, Doubt.ALL).contains(doubt.step())));
    String words =
        joined(run.isComplete() ? "" : run.status(), run.doubts().isEmpty() ? warnings() : kinds);
    return words.isEmpty() ? name : name + " (" + Text.oneLine(words) + ")";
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
    return joined(
        run.isComplete() ? "" : run.status(),
        run.rate().map(Rate::unverified).isEmpty() ? "" : "unverified",
        run.rate().flatMap(Rate::whyDoubtful).isEmpty() ? "" : "doubtful",
        warnings());
  }

  private String warnings() {
    int count = run.warnings().size();
    return count == 0 ? "" : count + (count == 1 ? " warning" : " warnings");
  }

  private static String joined(String... parts) {
    return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(", "));
  }
}
