package gpubench.results.report;

import gpubench.results.Conditions;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;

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
      StudyRun first = ranked.stream().filter(run -> repeats(repeat, run)).findFirst().orElse(null);
      if (first != null) {
        double ratio = repeat.rate().mhashPerS() / first.rate().mhashPerS();
        drifts.add(new Drift(first, ratio - 1, first.rate().exceedsTheNoise(ratio, repeat.rate())));
      }
    }
    return drifts;
  }

  /** If a study was resumed with other kernels or another driver, the change is not a drift. */
  private static boolean repeats(StudyRun repeat, StudyRun first) {
    return first.isOfAStudy()
        && !first.isRepeat()
        && isSameStudyAndCard(first, repeat)
        && first.place().point() == repeat.place().point()
        && first.run().pack().sha256().equals(repeat.run().pack().sha256())
        && Conditions.platform(first.run()).equals(Conditions.platform(repeat.run()));
  }

  private static boolean isSameStudyAndCard(StudyRun one, StudyRun other) {
    return one.card().equals(other.card()) && one.place().id().equals(other.place().id());
  }

  /** Whether this drift affects that point, and is at least as large as a ratio of two rates. */
  boolean mayExplain(StudyRun point, double ratio) {
    return isSameStudyAndCard(first, point)
        && Math.abs(Math.log(ratio)) <= Math.abs(Math.log1p(change));
  }

  String inWords() {
    return String.format(
        "Drift: at the study's end, %s was %s %s than at its start, %s.",
        first.hash(),
        Text.percent(Math.abs(change)),
        change < 0 ? "slower" : "faster",
        beyondNoise
            ? "so points that differ by less than that may be equal"
            : "which is within the noise");
  }
}
