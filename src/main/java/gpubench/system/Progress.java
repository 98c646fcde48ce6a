package gpubench.system;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where work tells the user what it is doing. Results never go here. The terminal is one, and so is
 * a run's log, which passes everything on to the terminal.
 *
 * <pre>{@code
 * progress.working(Activity.of("building the dataset")); // Replaced by the next activity.
 * progress.note("gate: PASS"); // Stays on the screen.
 * }</pre>
 */
public interface Progress {
  /** Shows a line to the user. */
  void note(String line);

  /** Adds a line to the run's log, without showing it. */
  void detail(String line);

  /** Shows the present activity. In the child, this also tells the parent that nothing has hung. */
  void working(Activity activity);

  /**
   * What is being done now.
   *
   * @param mhashPerS provisional, because its hashes are checked only when the step ends
   * @param secondsLeft of the whole command if there is a {@code shareDone}, and else of the step
   * @param shareDone how much of the whole command is done, from 0 to 1
   */
  record Activity(
      String step,
      @Nullable Double mhashPerS,
      @Nullable Double secondsLeft,
      @Nullable Double shareDone) {
    public static Activity of(String step) {
      return new Activity(step, null, null, null);
    }
  }

  /** Returns a progress that passes each kind of report to its own consumer. */
  static Progress of(
      Consumer<String> notes, Consumer<String> details, Consumer<Activity> activities) {
    return new Progress() {
      @Override
      public void note(String line) {
        notes.accept(line);
      }

      @Override
      public void detail(String line) {
        details.accept(line);
      }

      @Override
      public void working(Activity activity) {
        activities.accept(activity);
      }
    };
  }
}
