package gpubench.results.report;

import com.google.errorprone.annotations.FormatMethod;
import gpubench.results.Description.WinningShortcut;
import gpubench.results.MainRate;
import gpubench.results.Requirement;
import gpubench.results.Tag;
import gpubench.stats.Ratio;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Says which of a study's points to take on one card, and why.
 *
 * <p>Among the kernels of one hash, the best is the fastest. Among hashes, the best is the one that
 * costs the card most, since an attacker pays that cost. Each hash then counts with its fastest
 * kernel. No point is recommended whose rate has a mark or that breaks a limit. Nor is a hash
 * preferred to another if a shortcut computes it faster than its honest kernel.
 */
final class StudyConclusion {
  private static final int MOST_NAMES = 3;

  private final Standings standings;
  private final PointRatios ratios;
  private final List<String> sentences = new ArrayList<>();

  private StudyConclusion(Standings standings) {
    this.standings = standings;
    ratios = standings.ratios();
  }

  static List<String> of(Standings standings) {
    StudyConclusion conclusion = new StudyConclusion(standings);
    if (standings.ranked().isEmpty()) {
      conclusion.say("No point has a trusted rate, so none is recommended.");
    } else {
      conclusion.sayWhereAShortcutWins();
      conclusion.decide();
      conclusion.sayHowThePointsWereTimed();
    }
    conclusion.sayWhatIsLeftOut();
    return conclusion.sentences;
  }

  private void sayWhereAShortcutWins() {
    List<StudyRun> beaten = where(standings.ranked(), point -> shortcutOf(point).isPresent());
    if (beaten.isEmpty()) {
      return;
    }
    StudyRun worst =
        Collections.max(
            beaten, Comparator.comparingDouble(point -> shortcutOf(point).orElseThrow().ratio()));
    WinningShortcut shortcut = shortcutOf(worst).orElseThrow();
    List<StudyRun> others = where(beaten, point -> !point.isTheSameAs(worst));
    say(
        "A shortcut beats the honest kernel of %s: %s is %s times as fast as reading the whole"
            + " dataset. %s%s",
        worst.title(),
        shortcut.method(),
        Text.figure(shortcut.ratio(), 2),
        shortcut.whyNoVerdict() == null
            ? "The honest kernel already runs near the memory's limit, so the weakness is in the"
                + " hash: on this card it does not need its memory."
            : "The study cannot tell whether the hash is at fault, because "
                + shortcut.whyNoVerdict()
                + ".",
        others.isEmpty() ? "" : " A shortcut also wins at " + names(others) + ".");
  }

  /** Limits make any hashes comparable. Without them, only the points of one pack or hash are. */
  private void decide() {
    List<List<StudyRun>> contests =
        groups(
            standings.ranked(),
            (point, other) ->
                !standings.limits().isEmpty()
                    || point.place().pack().equals(other.place().pack())
                    || point.run().measuresTheSameAs(other.run()));
    if (contests.size() > 1) {
      compareUnlikeHashes();
    }
    for (List<StudyRun> contest : contests) {
      List<List<StudyRun>> hashes = byHash(contest);
      if (hashes.size() > 1) {
        chooseAHash(hashes, contests.size() == 1 ? "" : " of " + packsOf(contest));
      } else if (contest.size() > 1 || contests.size() == 1) {
        chooseAKernel(contest);
      }
    }
  }

  private void compareUnlikeHashes() {
    List<StudyRun> hashes = byHash(standings.ranked()).stream().map(this::fastestOf).toList();
    StudyRun slowest = Collections.min(hashes, byRate());
    if (hashes.stream()
        .allMatch(hash -> hash.isTheSameAs(slowest) || ratios.isClearlyFaster(hash, slowest))) {
      say(
          "%s is the slowest hash on this card: %s.",
          slowest.title(), timesAsLongAs(slowest, fastestOf(hashes)));
      sayTheCost(slowest);
    } else {
      say("The study cannot tell which of the hashes costs the card most.");
    }
    say(
        "The packs compute different hashes, so their rates alone do not make one better than"
            + " another. A limit such as --require 'verify_ms<=100' lets the study choose among"
            + " them.");
    sayWhatIsTooClose(slowest, hashes);
  }

  private void chooseAKernel(List<StudyRun> kernels) {
    List<StudyRun> allowed = where(kernels, StudyRun::meetsTheLimits);
    if (allowed.isEmpty()) {
      sayThatNoneMeetsTheLimits(kernels, "point");
      return;
    }
    StudyRun first = allowed.getFirst();
    List<StudyRun> faster = where(allowed, kernel -> ratios.isClearlyFaster(kernel, first));
    StudyRun best = faster.isEmpty() ? first : fastestOf(faster);
    String qualified = allowed.size() < kernels.size() ? " that meets " + limits() : "";
    if (allowed.size() == 1) {
      if (!standings.limits().isEmpty() && shortcutOf(best).isEmpty()) {
        say("Take %s. It is the only point that meets %s.", best.title(), limits());
      }
    } else if (faster.isEmpty()) {
      StudyRun rival = fastestOf(allowed.subList(1, allowed.size()));
      say(
          "Keep %s. No other kernel of its hash%s is clearly faster. The best of them, %s, has %s.",
          first.title(), qualified, rival.title(), timesTheRateOf(rival, first, "its rate"));
    } else {
      // The kernel with the highest ratio may have been measured too roughly to be trusted.
      say(
          "Take %s. It is %s kernel of its hash%s, with %s.",
          best.title(),
          best.isTheSameAs(fastestOf(allowed)) ? "the fastest" : "a clearly faster",
          qualified,
          timesTheRateOf(best, first, "the rate of " + first.title()));
    }
    sayTheCost(best);
    sayWhatIsTooClose(best, allowed);
  }

  /**
   * Each hash is given as the list of its kernels. {@code scope} names their packs, unless the
   * study has no others.
   */
  private void chooseAHash(List<List<StudyRun>> hashes, String scope) {
    List<StudyRun> all = hashes.stream().map(this::fastestOf).toList();
    List<StudyRun> sound =
        hashes.stream()
            .filter(kernels -> kernels.stream().allMatch(kernel -> shortcutOf(kernel).isEmpty()))
            .map(this::fastestOf)
            .toList();
    List<StudyRun> allowed = where(sound, StudyRun::meetsTheLimits);
    boolean severalKernels = hashes.stream().anyMatch(kernels -> kernels.size() > 1);
    // A sentence about every point would be false of the slower kernels, which play no part.
    String noun = (severalKernels ? "hash" : "point") + scope;
    if (all.stream().noneMatch(StudyRun::meetsTheLimits)) {
      sayThatNoneMeetsTheLimits(all, noun);
      return;
    }
    if (allowed.isEmpty()) {
      say(
          "No %s is recommended, because each%s has a shortcut that beats its honest kernel.",
          noun, standings.limits().isEmpty() ? "" : " that meets " + limits());
      return;
    }
    StudyRun best = Collections.min(allowed, byRate());
    List<String> tests = new ArrayList<>();
    if (!standings.limits().isEmpty()) {
      tests.add("meets " + limits());
    }
    if (sound.size() < all.size()) {
      tests.add("has no faster shortcut");
    }
    recommend(
        best, allowed, noun + (tests.isEmpty() ? "" : " that " + String.join(" and ", tests)));
    if (severalKernels) {
      say("Each hash counts with its fastest kernel, since an attacker would use that one.");
    }
    sayTheCost(best);
    List<StudyRun> costlier = where(sound, point -> ratios.isClearlyFaster(best, point));
    if (!costlier.isEmpty()) {
      StudyRun next = fastestOf(costlier);
      say("%s would cost the card more, but %s.", next.title(), whyUnmet(next));
    }
    sayWhatIsTooClose(best, allowed);
    if (standings.limits().isEmpty()) {
      say(
          "No limit was given, so the cost to a verifier played no part. To set one, add for"
              + " example --require 'verify_ms<=100'.");
    }
  }

  /** {@code kind} says what the allowed points are, as in "point that meets verify_ms<=100". */
  private void recommend(StudyRun best, List<StudyRun> allowed, String kind) {
    List<StudyRun> cheaper = where(allowed, point -> ratios.isClearlyFaster(point, best));
    if (allowed.size() == 1) {
      say("Take %s. It is the only %s.", best.title(), kind);
    } else if (cheaper.isEmpty()) {
      say(
          "Take %s or any other %s, since the study cannot tell their costs apart.",
          best.title(), kind);
    } else {
      say(
          "Take %s. It is %s %s, and so costs an attacker most: %s.",
          best.title(),
          cheaper.size() == allowed.size() - 1 ? "the slowest" : "tied as the slowest",
          kind,
          timesAsLongAs(best, Collections.min(cheaper, byRate())));
    }
  }

  private void sayThatNoneMeetsTheLimits(List<StudyRun> points, String noun) {
    StudyRun nearest =
        Collections.min(points, Comparator.comparingDouble(StudyConclusion::distanceFromTheLimits));
    say(
        "No %s meets %s, so none is recommended. The nearest is %s, but %s.",
        noun, limits(), nearest.title(), whyUnmet(nearest));
  }

  private void sayTheCost(StudyRun point) {
    List<String> costs = new ArrayList<>();
    costs.add(
        "On this card, "
            + point.title()
            + " runs at "
            + point.rate().inWords()
            + point.run().loweredRatesInBrief()
            + ".");
    point.run().result(MainRate.class).costInWords().ifPresent(money -> costs.add(money + "."));
    Stream.of(Tag.WATTS, Tag.VERIFY_MS)
        .forEach(tag -> costs.add(point.reported().metric(tag).sentence()));
    costs.removeIf(String::isEmpty);
    say("%s", String.join(" ", costs));
  }

  private void sayWhatIsTooClose(StudyRun chosen, List<StudyRun> rivals) {
    List<StudyRun> others = where(rivals, point -> !point.isTheSameAs(chosen));
    List<StudyRun> tied = where(others, point -> ratios.areTied(point, chosen));
    if (others.isEmpty()) {
      return;
    }
    // Each pair has its own threshold, and the sentence must hold for every point that it covers.
    DoubleSummaryStatistics thresholds =
        (tied.isEmpty() ? others : tied)
            .stream()
                .mapToDouble(point -> ratios.smallestDifference(point, chosen))
                .summaryStatistics();
    double smallest = tied.isEmpty() ? thresholds.getMin() : thresholds.getMax();
    say(
        "Differences below about %s%% are too small to trust, %s.",
        Text.fixed(100 * smallest, smallest < 0.1 ? 1 : 0),
        tied.isEmpty()
            ? "and every other candidate differs from " + chosen.title() + " by more"
            : "so the study cannot tell " + chosen.title() + " from " + names(tied));
  }

  private void sayHowThePointsWereTimed() {
    List<StudyRun> inBlocks = where(standings.ranked(), standings::wasInBlocks);
    if (!inBlocks.isEmpty()) {
      say(
          "The baseline did not fit in the device's memory beside %s, so they alternated in longer"
              + " blocks, with their memory rebuilt each time.",
          names(inBlocks));
    }
    List<StudyRun> apart = where(standings.ranked(), point -> !standings.wasInTurns(point));
    if (!apart.isEmpty()) {
      say(
          "The baseline was not timed alternately with %s. Those ratios come from separate runs,"
              + " and so have wider intervals.",
          names(apart));
    }
  }

  private void sayWhatIsLeftOut() {
    List<StudyRun> marked =
        where(
            standings.points(),
            point -> point.reported().shownRate().isPresent() && !point.reported().isRanked());
    if (!marked.isEmpty()) {
      say(
          "A rate that is marked as doubtful or unverified is never recommended, which leaves out"
              + " %s.",
          names(marked));
    }
    List<StudyRun> lacking =
        where(standings.points(), point -> point.reported().shownRate().isEmpty());
    if (!lacking.isEmpty()) {
      say(
          "There is no rate for %s, so this conclusion covers only the other points.",
          names(lacking));
    }
  }

  private String timesAsLongAs(StudyRun slow, StudyRun fast) {
    Ratio ratio = ratios.of(fast, slow);
    return "a hash takes %s times as long as with %s (95%% interval %s)"
        .formatted(ratio.inWords(), fast.title(), ratio.intervalInWords());
  }

  private String timesTheRateOf(StudyRun point, StudyRun other, String othersRate) {
    Ratio ratio = ratios.of(point, other);
    return "%s times %s (95%% interval %s)"
        .formatted(ratio.inWords(), othersRate, ratio.intervalInWords());
  }

  private static String whyUnmet(StudyRun point) {
    List<String> reasons = new ArrayList<>();
    for (Requirement limit : point.unmetLimits()) {
      Requirement.Figure name = limit.figure();
      reasons.add(
          point
              .figure(name)
              .map(value -> "its " + name + " is " + Text.plain(value, 1))
              .orElse("it has no trusted " + name));
    }
    return reasons.stream().distinct().collect(Collectors.joining(" and "));
  }

  /** Adds up by which factors the point misses its limits, on a logarithmic scale. */
  private static double distanceFromTheLimits(StudyRun point) {
    double distance = 0;
    for (Requirement limit : point.unmetLimits()) {
      distance +=
          point
              .figure(limit.figure())
              .map(value -> Math.abs(Math.log(value / limit.limit())))
              .orElse(Double.POSITIVE_INFINITY);
    }
    return distance;
  }

  private static Optional<WinningShortcut> shortcutOf(StudyRun point) {
    return point.reported().description().all(WinningShortcut.class).stream()
        .max(Comparator.comparingDouble(WinningShortcut::ratio));
  }

  private String limits() {
    return standings.limits().stream()
        .map(Requirement::toString)
        .collect(Collectors.joining(" and "));
  }

  private StudyRun fastestOf(List<StudyRun> points) {
    return Collections.max(points, byRate());
  }

  private Comparator<StudyRun> byRate() {
    return ratios.byRateOver(standings.baseline());
  }

  private static String packsOf(List<StudyRun> points) {
    return points.stream()
        .map(point -> point.place().pack())
        .distinct()
        .collect(Collectors.joining(" or "));
  }

  private static List<List<StudyRun>> byHash(List<StudyRun> points) {
    return groups(points, (point, other) -> point.run().measuresTheSameAs(other.run()));
  }

  /** Groups the points that are related, directly or through others, and keeps their order. */
  private static List<List<StudyRun>> groups(
      List<StudyRun> points, BiPredicate<StudyRun, StudyRun> related) {
    int[] groupOf = IntStream.range(0, points.size()).toArray();
    for (int point = 0; point < points.size(); point++) {
      for (int earlier = 0; earlier < point; earlier++) {
        int kept = Math.min(groupOf[point], groupOf[earlier]);
        int merged = Math.max(groupOf[point], groupOf[earlier]);
        if (kept != merged && related.test(points.get(earlier), points.get(point))) {
          Arrays.setAll(groupOf, i -> groupOf[i] == merged ? kept : groupOf[i]);
        }
      }
    }
    Map<Integer, List<StudyRun>> groups = new LinkedHashMap<>();
    for (int point = 0; point < points.size(); point++) {
      groups.computeIfAbsent(groupOf[point], _ -> new ArrayList<>()).add(points.get(point));
    }
    return List.copyOf(groups.values());
  }

  private static List<StudyRun> where(List<StudyRun> points, Predicate<StudyRun> test) {
    return points.stream().filter(test).toList();
  }

  private static String names(List<StudyRun> points) {
    List<String> names =
        new ArrayList<>(points.stream().limit(MOST_NAMES).map(StudyRun::title).toList());
    if (points.size() > MOST_NAMES) {
      names.add(Text.count(points.size() - MOST_NAMES, "other point", "other points"));
    }
    String last = names.removeLast();
    return names.isEmpty() ? last : String.join(", ", names) + " and " + last;
  }

  @FormatMethod
  private void say(String format, Object... values) {
    sentences.add(String.format(format, values));
  }
}
