package gpubench.run.study;

import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.text.Text;
import java.util.List;

/** Shows a study as one bar. Its runs' lines go only to their logs, apart from warnings. */
final class StudyProgress implements Progress {

  private final Progress user;
  private final HostClock clock;
  private final long start;
  private final double plannedSeconds;
  private double doneSeconds;
  private double currentSeconds;

  // How many seconds each planned second has taken so far.
  private double pace = 1;

  private long pointStart;
  private String number = "";
  private String point = "";

  StudyProgress(Progress user, HostClock clock, double plannedSeconds) {
    this.clock = clock;
    start = clock.nanos();
    this.user = user;
    this.plannedSeconds = Math.max(1, plannedSeconds);
  }

  /** Begins a run that is expected to take that long. {@code place} is such as "2/5". */
  synchronized void begin(String place, String title, double seconds) {
    number = place;
    point = place + " " + title;
    currentSeconds = seconds;
    pointStart = clock.nanos();
  }

  /** Ends the run with a line for each card's outcome, and corrects the time left. */
  synchronized void end(List<String> outcomes) {
    doneSeconds += currentSeconds;
    currentSeconds = 0;
    pace = clock.secondsSince(start) / doneSeconds;
    outcomes.forEach(outcome -> user.note(point + ": " + outcome));
  }

  /** Returns the lines of a progress.txt, from which a fleet shows where the study is. */
  synchronized List<String> forAFleet() {
    return List.of(
        "step " + point, "share_left 0", "raw_seconds_left " + Text.fixed(secondsLeft(), 1));
  }

  @Override
  public void note(String line) {
    if (line.matches("(?s)(\\[[^]]*\\] )?warning: .*")) {
      user.note(line);
    }
  }

  @Override
  public void detail(String line) {
    // Each run has a log of its own.
  }

  @Override
  public synchronized void working(Activity activity) {
    user.working(
        new Activity(
            number + " " + activity.step(), activity.mhashPerS(), secondsLeft(), shareDone()));
  }

  private double shareDone() {
    double ofThisPoint = Math.min(0.95 * currentSeconds, clock.secondsSince(pointStart) / pace);
    return Math.min(1, (doneSeconds + ofThisPoint) / plannedSeconds);
  }

  private double secondsLeft() {
    return (1 - shareDone()) * plannedSeconds * pace;
  }
}
