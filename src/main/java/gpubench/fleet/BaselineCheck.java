package gpubench.fleet;

import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.stats.Quantiles;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds what to compare a fleet's run with: the other cards of its model, and its baseline. */
final class BaselineCheck {
  private static final double FAR_BELOW = 0.85;

  private BaselineCheck() {}

  /** Returns a sentence for each card that is far below the median of the others of its model. */
  static List<String> laggards(List<Run> complete) {
    List<Run> runs =
        complete.stream()
            .filter(run -> StudyPoint.of(run).filter(StudyPoint::repeat).isEmpty())
            .filter(run -> run.rate().filter(Rate::isTrusted).isPresent())
            .toList();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      List<Rate> others = new ArrayList<>();
      for (int j = 0; j < runs.size(); j++) {
        if (j != i && areComparable(run, runs.get(j))) {
          others.add(runs.get(j).rate().orElseThrow());
        }
      }
      if (others.isEmpty()) {
        continue;
      }
      Rate own = run.rate().orElseThrow();
      double median = Quantiles.median(others.stream().map(Rate::mhashPerS).toList());
      double share = own.mhashPerS() / median;
      long clearlyFaster = others.stream().filter(other -> other.isClearlyAbove(own)).count();
      if (share < FAR_BELOW && 2 * clearlyFaster >= others.size()) {
        String whom =
            (others.size() == 1 ? "other " : others.size() + " others of ") + run.device().title();
        String gap = Text.fixed(100 * (1 - share), 0) + "% under " + own.unit().rate(median);
        String warning = run.warnings().isEmpty() ? "" : " It warns: " + run.warnings().getFirst();
        lines.add(nameOf(run) + " is far below the " + whom + ": " + gap + "." + warning);
      }
    }
    return lines;
  }

  private static boolean areComparable(Run run, Run other) {
    return other.device().title().equals(run.device().title())
        && other.measuresTheSameAs(run)
        && StudyPoint.of(other)
            .map(StudyPoint::point)
            .equals(StudyPoint.of(run).map(StudyPoint::point));
  }

  /** Returns the run's label. A study's points share their label, so each also names its hash. */
  static String nameOf(Run run) {
    return run.label()
        + StudyPoint.of(run)
            .map(point -> " (" + run.subject() + (point.repeat() ? ", again)" : ")"))
            .orElse("");
  }

  /**
   * Returns the latest complete run that has the same label or card. A run of the same hash is
   * preferred, and then one with the same label.
   */
  static Optional<Runs.LoadedRun> baselineOf(Run run, List<Runs.LoadedRun> earlier) {
    Comparator<Runs.LoadedRun> best =
        Comparator.comparing((Runs.LoadedRun each) -> each.result().measuresTheSameAs(run))
            .thenComparing(each -> each.result().label().equals(run.label()))
            .thenComparing(each -> each.result().started());
    return earlier.stream()
        .filter(each -> each.result().isComplete() && !each.result().equals(run))
        .filter(
            each ->
                each.result().label().equals(run.label())
                    || (run.device().uuid() != null
                        && run.device().uuid().equals(each.result().device().uuid())))
        .max(best);
  }
}
