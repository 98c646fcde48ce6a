package gpubench.run;

import java.util.Optional;

/** What came of one step. */
sealed interface Outcome<T> {
  /** Checked figures. */
  record Measured<T>(T figures) implements Outcome<T> {}

  /** Spot-checked figures of a step that has not ended. */
  record Partial<T>(T figures) implements Outcome<T> {}

  /** The step did not run, or could not. */
  record Skipped<T>(String reason) implements Outcome<T> {}

  /** The step's kernel gave wrong hashes, so it has no figures. */
  record Wrong<T>(String reason) implements Outcome<T> {}

  static <T> Outcome<T> notReached() {
    return new Skipped<>("the run has not reached this step");
  }

  default Optional<T> measured() {
    return this instanceof Measured<T>(T figures) ? Optional.of(figures) : Optional.empty();
  }

  /** The figures, also of a step that has not ended. */
  default Optional<T> soFar() {
    return this instanceof Partial<T>(T figures) ? Optional.of(figures) : measured();
  }
}
