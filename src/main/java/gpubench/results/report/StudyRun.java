package gpubench.results.report;

import static java.util.Objects.requireNonNull;

import gpubench.device.DeviceInfo;
import gpubench.results.Rate;
import gpubench.results.Requirement;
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
    var packs = differences(points, StudyRun::hash, run -> run.packAmong(group.apply(run)));
    var choices = differences(points, StudyRun::hash, run -> run.run().chosenConditions());
    Function<StudyRun, ?> hashAndCard = run -> List.of(run.hash, run.card);
    var platforms = differences(points, hashAndCard, run -> run.run().platform());
    Map<List<String>, String> names = new HashMap<>();
    Set<String> taken = new HashSet<>();
    List<StudyRun> named = new ArrayList<>();
    for (StudyRun run : plain) {
      String hash =
          Text.oneLine(run.hash + packs.apply(run) + choices.apply(run) + platforms.apply(run));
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
    String ofStudy = "of study %.8s".formatted(place().id());
    return Map.of("pack", digest == null ? ofStudy : "%.8s".formatted(digest));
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

  /**
   * Builds the end of each run's label, which lists the conditions in which it differs from its
   * peers. Runs are peers if {@code peerKey} gives equal values for them. Two peers that differ
   * only in their lane get ", lane cuda" and ", lane opencl". A run whose peers all agree with it
   * gets "".
   */
  static Function<StudyRun, String> differences(
      List<StudyRun> runs,
      Function<StudyRun, ?> peerKey,
      Function<StudyRun, Map<String, String>> conditions) {
    IdentityHashMap<StudyRun, String> words = new IdentityHashMap<>();
    for (List<StudyRun> peers : by(peerKey, runs).values()) {
      Map<String, Set<String>> valuesByName = new HashMap<>();
      for (StudyRun peer : peers) {
        for (Map.Entry<String, String> each : conditions.apply(peer).entrySet()) {
          valuesByName.computeIfAbsent(each.getKey(), _ -> new HashSet<>()).add(each.getValue());
        }
      }
      for (StudyRun peer : peers) {
        for (Map.Entry<String, String> each : conditions.apply(peer).entrySet()) {
          if (valuesByName.getOrDefault(each.getKey(), Set.of()).size() > 1) {
            words.merge(peer, ", " + each.getKey() + " " + each.getValue(), String::concat);
          }
        }
      }
    }
    return run -> words.getOrDefault(run, "");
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

  /** Compares by identity, since whole runs are slow to compare. */
  @SuppressWarnings("ReferenceEquality")
  boolean isTheSameAs(StudyRun other) {
    return reported == other.reported;
  }

  boolean isOfTheStudyAndCardOf(StudyRun other) {
    return card.equals(other.card) && place().id().equals(other.place().id());
  }

  /** Names a point within its own study, where its values tell it from the others. */
  String title() {
    return Text.oneLine(run().title());
  }

  /**
   * Returns the run's {@link Run#conditions}, without the kernel settings that its title shows. Two
   * points that differ in such a setting differ in nothing else.
   */
  Map<String, String> conditions() {
    Map<String, String> conditions = run().conditions();
    Set<String> own = point.map(place -> place.parameters().keySet()).orElse(Set.of());
    conditions.computeIfPresent(
        Run.TUNING_CONDITION,
        (_, tuning) -> {
          List<String> settings = new ArrayList<>(List.of(tuning.split(",", -1)));
          settings.removeIf(
              setting -> setting.contains("=") && own.contains(setting.replaceFirst("=.*", "")));
          return settings.isEmpty() ? "none" : String.join(",", settings);
        });
    if (own.contains(StudyPoint.COMPILER)) {
      conditions.keySet().removeAll(Set.of(Run.LANE_CONDITION, "driver", "toolkit"));
    }
    return conditions;
  }

  Optional<Double> figure(Requirement.Figure figure) {
    return reported.shownRate().flatMap(_ -> figure.of(run(), reported.description()));
  }

  /** Returns the study's limits that the point breaks, or for which it has no trusted figure. */
  List<Requirement> unmetLimits() {
    return place().require().stream()
        .filter(limit -> figure(limit.figure()).filter(limit::allows).isEmpty())
        .toList();
  }

  boolean meetsTheLimits() {
    return unmetLimits().isEmpty();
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

  /**
   * How a card's speed changed during a study, which measures its first point again at its end.
   *
   * @param change the repeat's rate over the first rate, less 1
   */
  record Drift(StudyRun first, double change, boolean beyondNoise) {
    /** Returns a drift for each repeat that has a comparable first run. */
    static List<Drift> of(List<StudyRun> all) {
      List<StudyRun> ranked = all.stream().filter(run -> run.reported().isRanked()).toList();
      List<Drift> drifts = new ArrayList<>();
      for (StudyRun repeat : ranked.stream().filter(StudyRun::isRepeat).toList()) {
        StudyRun first =
            ranked.stream().filter(run -> repeats(repeat, run)).findFirst().orElse(null);
        if (first != null) {
          double ratio = repeat.rate().mhashPerS() / first.rate().mhashPerS();
          drifts.add(
              new Drift(first, ratio - 1, first.rate().exceedsTheNoise(ratio, repeat.rate())));
        }
      }
      return drifts;
    }

    /** If a study was resumed with other kernels or another driver, the change is not a drift. */
    private static boolean repeats(StudyRun repeat, StudyRun first) {
      return first.isOfAStudy()
          && !first.isRepeat()
          && first.isOfTheStudyAndCardOf(repeat)
          && first.place().point() == repeat.place().point()
          && first.run().pack().sha256().equals(repeat.run().pack().sha256())
          && first.run().platform().equals(repeat.run().platform());
    }

    /** Returns the drift's size on a logarithmic scale, or 0 if it does not affect that point. */
    double noiseOf(StudyRun point) {
      return first.isOfTheStudyAndCardOf(point) ? Math.abs(Math.log1p(change)) : 0;
    }

    String inWords() {
      return String.format(
          "Drift: at the study's end, %s was %s %s than at its start, %s.",
          first.hash(),
          Text.percent(Math.abs(change)),
          change < 0 ? "slower" : "faster",
          beyondNoise
              ? "so rates from separate runs that differ by less than that may be equal"
              : "which is within the noise");
    }
  }
}
