package gpubench.results.report;

import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.MainRate;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run in a report, under a name that no other of its hash has. */
record ReportedRun(String name, String origin, Run run, Description description) {
  static List<ReportedRun> of(List<Runs.LoadedRun> runs, Map<String, Double> priceByLabel) {
    Map<String, List<Run>> earlierByLabel = new HashMap<>();
    Map<String, List<Run>> allByLabel =
        runs.stream()
            .map(Runs.LoadedRun::result)
            .collect(Collectors.groupingBy(ReportedRun::label));
    List<ReportedRun> members = new ArrayList<>();
    for (Runs.LoadedRun each : runs) {
      MainRate main = each.result().result(MainRate.class);
      double price = priceByLabel.getOrDefault(each.result().label(), main.pricePerHour());
      Run run = each.result().with(main.at(price));
      String label = label(run);
      List<Run> earlier = earlierByLabel.computeIfAbsent(label, _ -> new ArrayList<>());
      earlier.add(run);
      boolean numbered = namesakes(run, allByLabel.getOrDefault(label, List.of())) > 1;
      members.add(
          new ReportedRun(
              Text.oneLine(label) + (numbered ? " #" + namesakes(run, earlier) : ""),
              each.origin(),
              run,
              new Description(run)));
    }
    return members;
  }

  private static String label(Run run) {
    return run.label()
        + (StudyPoint.of(run).filter(StudyPoint::repeat).isPresent() ? ", again" : "");
  }

  /**
   * A study's points share their label, and those of unlike hashes are told apart by their
   * sections.
   */
  private static long namesakes(Run run, List<Run> withItsLabel) {
    return run.options().containsKey(StudyPoint.OPTION)
        ? withItsLabel.stream().filter(run::measuresTheSameAs).count()
        : withItsLabel.size();
  }

  /** Whether it stands in for a study's point that has no run. Its hash and size are unknown. */
  boolean isStandIn() {
    return new Runs.LoadedRun(origin, run).isStandIn();
  }

  /** A rate is ranked only if it has no mark, and its run neither failed nor gave wrong results. */
  boolean isRanked() {
    return run.rate().filter(Rate::isTrusted).isPresent()
        && !run.gaveWrongResults()
        && !run.status().equals(Run.FAILED);
  }

  /** Returns what a reader of a ranking should know about its rate, as " (throttled)". */
  String doubtsInBrief() {
    String kinds =
        Doubt.kinds(
            run.doubts().stream()
                .filter(doubt -> List.of(MainRate.NAME, Doubt.ALL).contains(doubt.step())));
    String words =
        joined(run.isComplete() ? "" : run.status(), run.doubts().isEmpty() ? warnings() : kinds);
    return words.isEmpty() ? "" : " (" + Text.oneLine(words) + ")";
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

  /** Returns the half-width of the rate's 95% interval, or 0 if it has no useful one. */
  double intervalHalfWidth() {
    return run.rate().flatMap(Rate::interval).map(Statistics::ci95Relative).orElse(0.0);
  }

  /** Whether a ratio between a figure of this run and one of the other is more than their noise. */
  boolean differsBeyondNoise(ReportedRun other, double ratio) {
    return Math.abs(Math.log(ratio))
        > Math.hypot(run.rate().orElseThrow().noise(), other.run.rate().orElseThrow().noise());
  }

  String note() {
    return joined(
        run.isComplete() ? "" : run.status(),
        run.rate().map(rate -> rate.caveats().unverified()).isEmpty() ? "" : "unverified",
        run.rate().map(rate -> rate.caveats().doubtful()).isEmpty() ? "" : "doubtful",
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
