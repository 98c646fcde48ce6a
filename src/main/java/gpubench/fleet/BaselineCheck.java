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
import java.util.stream.Stream;

/** Sets each complete run against its baseline, and against the other cards of its model. */
final class BaselineCheck {
  private static final double FAR_BELOW = 0.85;

  private BaselineCheck() {}

  static List<String> laggards(List<Run> complete) {
    List<Run> runs =
        complete.stream()
            .filter(run -> StudyPoint.of(run).filter(StudyPoint::repeat).isEmpty())
            .filter(run -> run.rate().filter(Rate::isTrusted).isPresent())
            .toList();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      List<Rate> others =
          Stream.concat(runs.subList(0, i).stream(), runs.subList(i + 1, runs.size()).stream())
              .filter(
                  other ->
                      other.device().title().equals(run.device().title())
                          && other.measuresTheSameAs(run)
                          && StudyPoint.of(other)
                              .map(StudyPoint::point)
                              .equals(StudyPoint.of(run).map(StudyPoint::point)))
              .flatMap(other -> other.rate().stream())
              .toList();
      if (others.isEmpty()) {
        continue;
      }
      Rate own = run.rate().orElseThrow();
      double median = Quantiles.median(others.stream().map(Rate::mhashPerS).toList());
      double share = own.mhashPerS() / median;
      long clearlyFaster = others.stream().filter(other -> other.isClearlyAbove(own)).count();
      if (share < FAR_BELOW && 2 * clearlyFaster >= others.size()) {
        lines.add(
            String.format(
                    "%s is far below the %s%s: %s%% under %s.",
                    nameOf(run),
                    others.size() == 1 ? "other " : others.size() + " others of ",
                    run.device().title(),
                    Text.fixed(100 * (1 - share), 0),
                    own.unit().rate(median))
                + run.warnings().stream()
                    .findFirst()
                    .map(warning -> " It warns: " + warning)
                    .orElse(""));
      }
    }
    return lines;
  }

  /** Returns the run's label. A study's points share their label, so each also names its hash. */
  static String nameOf(Run run) {
    return run.label()
        + StudyPoint.of(run)
            .map(point -> " (" + run.subject() + (point.repeat() ? ", again)" : ")"))
            .orElse("");
  }

  /** The latest complete run of that label, or else of the same card. */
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
