package gpubench.results.report;

import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.MainRate;
import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Tag;
import gpubench.results.stored.Runs;
import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run in a report, with its metrics and a name that no other run of its hash has. */
record ReportedRun(String name, String origin, Run run, Description description) {
  static List<ReportedRun> of(List<Runs.LoadedRun> runs, Map<String, Double> priceByLabel) {
    Map<String, List<Run>> earlierByLabel = new HashMap<>();
    Stream<Run> all = runs.stream().map(Runs.LoadedRun::result);
    Map<String, List<Run>> allByLabel = all.collect(Collectors.groupingBy(ReportedRun::label));
    List<ReportedRun> members = new ArrayList<>();
    for (Runs.LoadedRun each : runs) {
      Run run = each.result();
      Double price = priceByLabel.get(run.label());
      if (price != null) {
        run = run.with(run.result(MainRate.class).at(price));
      }
      String label = label(run);
      List<Run> earlier = earlierByLabel.computeIfAbsent(label, _ -> new ArrayList<>());
      earlier.add(run);
      boolean numbered = namesakes(run, allByLabel.getOrDefault(label, List.of())) > 1;
      String name = Text.oneLine(label) + (numbered ? " #" + namesakes(run, earlier) : "");
      members.add(new ReportedRun(name, each.origin(), run, Description.of(run)));
    }
    return members;
  }

  private static String label(Run run) {
    boolean repeat = StudyPoint.of(run).filter(StudyPoint::repeat).isPresent();
    return run.label() + (repeat ? ", again" : "");
  }

  /** All points of a study share a label, so there only the runs of one hash need numbers. */
  private static long namesakes(Run run, List<Run> withItsLabel) {
    return run.options().containsKey(StudyPoint.OPTION)
        ? withItsLabel.stream().filter(run::measuresTheSameAs).count()
        : withItsLabel.size();
  }

  /** Whether it stands in for a study's point that has no run. Its hash and size are unknown. */
  boolean isStandIn() {
    return new Runs.LoadedRun(origin, run).isStandIn();
  }

  Metric metric(Tag tag) {
    return description.get(tag);
  }

  boolean has(Tag tag) {
    return metric(tag).value() != null;
  }

  /** Returns the raw rate, marked or not, unless the run failed or gave wrong results. */
  Optional<Rate> shownRate() {
    boolean failed = run.gaveWrongResults() || run.status().equals(Run.FAILED);
    return failed ? Optional.empty() : run.rate();
  }

  /** A run is ranked if its rate is shown and has no mark. */
  boolean isRanked() {
    return rankedRate().isPresent();
  }

  /** Returns the Mhash/s of a ranked run. */
  Optional<Double> rankedRate() {
    return shownRate().filter(Rate::isTrusted).map(Rate::mhashPerS);
  }

  Optional<Double> mhashPerJoule() {
    return rankedValue(Tag.ENERGY).map(joulesPerMhash -> 1 / joulesPerMhash);
  }

  Optional<Double> ghashPerUnitOfMoney() {
    return rankedValue(Tag.COST).map(perTerahash -> 1000 / perTerahash);
  }

  private Optional<Double> rankedValue(Tag tag) {
    return isRanked() ? metric(tag).trustedValue() : Optional.empty();
  }

  /** Returns the half-width of the rate's 95% interval as a share of the rate, if it is useful. */
  Optional<Double> intervalHalfWidth() {
    Optional<Statistics> interval = run.rate().flatMap(Rate::interval);
    return interval.map(Statistics::ci95Relative).filter(half -> half > 0);
  }

  /** Returns what a reader of a ranking should know about the rate, as " (throttled)". */
  String doubtsInBrief() {
    String doubts = run.doubts().isEmpty() ? warnings() : run.doubtKinds(Doubt::affectsTheRawRate);
    String words = afterTheStatus(doubts);
    return words.isEmpty() ? "" : " (" + Text.oneLine(words) + ")";
  }

  /** Returns the cell "notes" of a ranking, as "interrupted, doubtful, 2 warnings". */
  String note() {
    Optional<Rate.Caveats> caveats = run.rate().map(Rate::caveats);
    return afterTheStatus(
        caveats.map(Rate.Caveats::unverified).isEmpty() ? "" : "unverified",
        caveats.map(Rate.Caveats::doubtful).isEmpty() ? "" : "doubtful",
        warnings());
  }

  /** Joins the status of an incomplete run and those parts that are not empty. */
  String afterTheStatus(String... parts) {
    return Stream.concat(Stream.of(run.isComplete() ? "" : run.status()), Stream.of(parts))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }

  private String warnings() {
    return run.warnings().isEmpty() ? "" : Text.count(run.warnings().size(), "warning", "warnings");
  }
}
