package gpubench.results.report;

import static java.util.Objects.requireNonNull;

import gpubench.results.Conditions;
import gpubench.results.Doubt;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.Trait;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run with the hash and the card that it stands for, each under a name that no other has. */
record StudyRun(String hash, String card, Optional<StudyPoint> point, ReportedRun reported) {
  /** Keeps the runs' order. */
  static List<StudyRun> of(List<ReportedRun> runs, List<Group> groups) {
    IdentityHashMap<ReportedRun, Group> groupOf = new IdentityHashMap<>();
    groups.forEach(group -> group.members().forEach(member -> groupOf.put(member, group)));
    Map<List<Object>, String> names = new HashMap<>();
    Set<String> takenByCards = new HashSet<>();
    List<StudyRun> plain = new ArrayList<>();
    for (ReportedRun reported : runs) {
      Run run = reported.run();
      Optional<StudyPoint> point = StudyPoint.of(run);
      String card =
          run.label().equals(run.device().defaultLabel()) ? run.device().title() : run.label();
      plain.add(
          new StudyRun(
              reported.isStandIn() ? Text.oneLine(run.title()) : run.subject(),
              names.computeIfAbsent(
                  List.of(
                      "card", card, run.device().title(), Objects.toString(run.device().uuid())),
                  _ -> Text.unused(Text.oneLine(card), takenByCards)),
              point,
              reported));
    }

    // A repeat pins its tuning, and has no row that would need a name of its own.
    List<StudyRun> points = begun(plain).stream().filter(run -> !run.isRepeat()).toList();
    Function<StudyRun, Group> group = run -> requireNonNull(groupOf.get(run.reported));
    List<Differences<StudyRun>> differences =
        List.of(
            new Differences<>(points, StudyRun::hash, run -> run.packAmong(group.apply(run))),
            new Differences<>(points, StudyRun::hash, run -> Conditions.chosen(run.run())),
            new Differences<>(
                points, run -> List.of(run.hash, run.card), run -> Conditions.platform(run.run())));
    Set<String> takenByHashes = new HashSet<>();
    List<StudyRun> placed = new ArrayList<>();
    for (StudyRun run : plain) {
      String hash =
          Text.oneLine(
              run.hash
                  + differences.stream().map(each -> each.of(run)).collect(Collectors.joining()));
      String unique =
          run.isRepeat() || run.reported.isStandIn()
              ? hash
              : names.computeIfAbsent(
                  List.of("hash", hash, group.apply(run).title()),
                  _ -> Text.unused(hash, takenByHashes));
      placed.add(new StudyRun(unique, run.card, run.point, run.reported));
    }
    return placed;
  }

  /** A study's points are told apart by their kernels too, and other runs only by their hash. */
  private Map<String, String> packAmong(Group group) {
    Run standing = point.isPresent() ? run() : group.members().getFirst().run();
    return Map.of("pack", String.format(Locale.ROOT, "%.8s", standing.pack().sha256()));
  }

  /**
   * Identifies the pack that a point's parameters were applied to. Early files do not say, so their
   * points are known to share a pack only within one study.
   */
  Map<String, String> origin() {
    return point
        .map(
            place ->
                place.packSha256() == null
                    ? String.format(Locale.ROOT, "of study %.8s", place.id())
                    : String.format(Locale.ROOT, "%.8s", place.packSha256()))
        .map(digest -> Map.of("pack", digest))
        .orElse(Map.of());
  }

  /** Returns the kinds of the doubts that lower its rate, as " (throttled)". */
  String lowered() {
    String kinds = Doubt.kinds(run().doubts().stream().filter(Doubt::lowersRates));
    return kinds.isEmpty() ? "" : " (" + Text.oneLine(kinds) + ")";
  }

  /** Leaves out the stand-ins for points that have no run, whose conditions are not known. */
  static List<StudyRun> begun(List<StudyRun> runs) {
    return runs.stream().filter(run -> !run.reported.isStandIn()).toList();
  }

  /** Groups them in the order in which each name first comes. */
  static <K> Map<K, List<StudyRun>> by(Function<StudyRun, K> key, List<StudyRun> runs) {
    return runs.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
  }

  Run run() {
    return reported.run();
  }

  boolean isRepeat() {
    return point.filter(StudyPoint::repeat).isPresent();
  }

  /** Returns the rate with any mark, unless its run failed or gave wrong results. */
  Optional<Rate> shownRate() {
    return run()
        .rate()
        .filter(_ -> !run().gaveWrongResults() && !run().status().equals(Run.FAILED));
  }

  Optional<Trait.Value> trait(Trait trait) {
    return Optional.ofNullable(reported.description().traits.get(trait))
        .filter(_ -> shownRate().isPresent());
  }

  Table.Cell cell(Trait trait) {
    return new Table.Cell(
        Text.oneLine(trait(trait).map(Trait.Value::shown).orElse("n/a")),
        trait == Trait.REFERENCE ? "" : "0" + trait(trait).map(Trait.Value::plain).orElse(""));
  }

  Table.Cell rateCell() {
    return Table.Cell.of(shownRate().map(Rate::inWords).orElse("n/a"), reported.rate());
  }

  /** Returns its status unless it is complete, and the kinds of its doubts. */
  String notes() {
    return Stream.of(run().isComplete() ? "" : run().status(), Doubt.kinds(run().doubts().stream()))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }
}
