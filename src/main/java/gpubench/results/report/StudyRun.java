package gpubench.results.report;

import static java.util.Objects.requireNonNull;

import gpubench.device.DeviceInfo;
import gpubench.results.Conditions;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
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

/**
 * A run with the names of its row and its column in a table of hash by card. Runs that differ in
 * more than their card get different {@code hash} names, as in "h on 1 GiB, tuning auto".
 *
 * @param point the run's place in a study, if it has one
 */
record StudyRun(String hash, String card, Optional<StudyPoint> point, ReportedRun reported) {
  /** Names the runs, and keeps their order. */
  static List<StudyRun> of(List<ReportedRun> runs, List<Group> groups) {
    IdentityHashMap<ReportedRun, Group> groupOf = new IdentityHashMap<>();
    groups.forEach(group -> group.members().forEach(member -> groupOf.put(member, group)));
    Function<StudyRun, Group> group = run -> requireNonNull(groupOf.get(run.reported));
    List<StudyRun> plain = withCardNames(runs);
    // A repeat pins its tuning, which must not make the first run's name longer.
    List<StudyRun> points = begun(plain).stream().filter(run -> !run.isRepeat()).toList();
    Differences<StudyRun> packs =
        new Differences<>(points, StudyRun::hash, run -> run.packAmong(group.apply(run)));
    Differences<StudyRun> choices =
        new Differences<>(points, StudyRun::hash, run -> Conditions.chosen(run.run()));
    Differences<StudyRun> platforms =
        new Differences<>(
            points, run -> List.of(run.hash, run.card), run -> Conditions.platform(run.run()));
    Map<List<String>, String> names = new HashMap<>();
    Set<String> taken = new HashSet<>();
    List<StudyRun> named = new ArrayList<>();
    for (StudyRun run : plain) {
      String hash = Text.oneLine(run.hash + packs.of(run) + choices.of(run) + platforms.of(run));
      String unique = hash;
      if (!run.isRepeat() && !run.reported.isStandIn()) {
        List<String> identity = List.of(hash, group.apply(run).title());
        unique = names.computeIfAbsent(identity, _ -> Text.unused(hash, taken));
      }
      named.add(new StudyRun(unique, run.card, run.point, run.reported));
    }
    return named;
  }

  /** Names each card by the user's label or else by its model, with a number if that is taken. */
  private static List<StudyRun> withCardNames(List<ReportedRun> runs) {
    Map<List<String>, String> names = new HashMap<>();
    Set<String> taken = new HashSet<>();
    List<StudyRun> named = new ArrayList<>();
    for (ReportedRun reported : runs) {
      Run run = reported.run();
      DeviceInfo device = run.device();
      String label = run.label().equals(device.defaultLabel()) ? device.title() : run.label();
      List<String> identity = List.of(label, device.title(), Objects.toString(device.uuid()));
      String card = names.computeIfAbsent(identity, _ -> Text.unused(Text.oneLine(label), taken));
      String hash = reported.isStandIn() ? Text.oneLine(run.title()) : run.subject();
      named.add(new StudyRun(hash, card, StudyPoint.of(run), reported));
    }
    return named;
  }

  /** A study's points are also told apart by their kernels, but other runs only by their hash. */
  private Map<String, String> packAmong(Group group) {
    Run example = isOfAStudy() ? run() : group.members().getFirst().run();
    return Map.of("pack", example.pack().shortDigest());
  }

  /**
   * Identifies the pack that a point's parameters were applied to. Without its digest, points are
   * known to share a pack only within one study.
   */
  Map<String, String> origin() {
    if (!isOfAStudy()) {
      return Map.of();
    }
    String digest = place().packSha256();
    return Map.of(
        "pack",
        digest == null ? "of study %.8s".formatted(place().id()) : "%.8s".formatted(digest));
  }

  /** Leaves out the stand-ins for points that have no run, whose conditions are not known. */
  static List<StudyRun> begun(List<StudyRun> runs) {
    return runs.stream().filter(run -> !run.reported.isStandIn()).toList();
  }

  /** Groups runs by a key, in the order in which each key first occurs. */
  static <K> Map<K, List<StudyRun>> by(Function<StudyRun, K> key, List<StudyRun> runs) {
    return runs.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
  }

  Run run() {
    return reported.run();
  }

  boolean isOfAStudy() {
    return point.isPresent();
  }

  /** Returns the point of a run that is known to belong to a study. */
  StudyPoint place() {
    return point.orElseThrow();
  }

  boolean isRepeat() {
    return isOfAStudy() && place().repeat();
  }

  /** Returns the rate of a run that is known to be ranked. */
  Rate rate() {
    return reported.shownRate().orElseThrow();
  }

  Table.Cell rateCell() {
    String text = reported.shownRate().map(Rate::inWords).orElse("n/a");
    return Table.Cell.of(text, reported.rankedRate());
  }

  /** Returns the status of an incomplete run, and the kinds of its doubts. */
  String notes() {
    return reported.afterTheStatus(run().doubtKinds(_ -> true));
  }
}
