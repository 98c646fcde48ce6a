package gpubench.report;

import static java.util.Objects.requireNonNull;

import gpubench.result.Doubt;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StudyPoint;
import gpubench.result.Trait;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run with the hash and the card that it stands for, each under a name that no other has. */
record Placed(String hash, String card, Optional<StudyPoint> point, ReportedRun reported) {
  /** Keeps the runs' order. */
  static List<Placed> of(List<ReportedRun> runs, List<Group> groups) {
    IdentityHashMap<ReportedRun, Group> groupOf = new IdentityHashMap<>();
    groups.forEach(group -> group.members().forEach(member -> groupOf.put(member, group)));
    Map<List<Object>, String> names = new HashMap<>();
    Set<String> takenByCards = new HashSet<>();
    Set<String> takenByHashes = new HashSet<>();
    List<Placed> placed = new ArrayList<>();
    for (ReportedRun reported : runs) {
      Run run = reported.run();
      Optional<StudyPoint> point = StudyPoint.of(run);
      String group = requireNonNull(groupOf.get(reported)).title();
      String hash = point.map(StudyPoint::title).orElse(group);
      String card =
          run.label().equals(run.device().defaultLabel()) ? run.device().title() : run.label();
      placed.add(
          new Placed(
              names.computeIfAbsent(
                  List.of("hash", hash, group), _ -> Text.unused(hash, takenByHashes)),
              names.computeIfAbsent(
                  List.of(
                      "card", card, run.device().title(), Objects.toString(run.device().uuid())),
                  _ -> Text.unused(Text.oneLine(card), takenByCards)),
              point,
              reported));
    }
    return placed;
  }

  /** Groups them in the order in which each name first comes. */
  static <K> Map<K, List<Placed>> by(Function<Placed, K> key, List<Placed> runs) {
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
