package gpubench.results;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What came of one measurement: its figures, or the reason why it has none.
 *
 * <p>A step's result starts as {@link Pending}. A long step may save {@link Partial} figures, and
 * every step ends as {@link Measured}, {@link Skipped} or {@link Wrong}. In result.json an outcome
 * is a single object. It has either the fields of its figures, as in <code>{"median_ms": 101}
 * </code>, or a reason, as in <code>{"skipped": "nvcc is not installed"}</code>.
 */
public sealed interface Outcome<T> {
  /** The figures of a step that has ended. */
  record Measured<T>(@JsonUnwrapped T value) implements Outcome<T> {}

  /** The figures so far of a step that has not ended. */
  record Partial<T>(@JsonUnwrapped T value) implements Outcome<T> {
    @Override
    @JsonProperty("partial")
    public boolean isPartial() {
      return true;
    }
  }

  /** The step has not begun. */
  record Pending<T>() implements Outcome<T> {
    @Override
    @JsonProperty
    public String skipped() {
      return "the run has not reached this step";
    }
  }

  /** The step was left out, or could not run. */
  record Skipped<T>(String skipped) implements Outcome<T> {}

  /**
   * The kernel gave wrong hashes, so its figures were discarded. The reason is stored in the JSON
   * field "skipped".
   */
  record Wrong<T>(String skipped) implements Outcome<T> {
    @Override
    @JsonProperty("wrong_results")
    public boolean isWrong() {
      return true;
    }
  }

  static <T> Outcome<T> of(T figures) {
    return new Measured<>(figures);
  }

  static <T> Outcome<T> ofPartial(T figures) {
    return new Partial<>(figures);
  }

  static <T> Outcome<T> pending() {
    return new Pending<>();
  }

  static <T> Outcome<T> ofSkipped(String reason) {
    return new Skipped<>(reason);
  }

  static <T> Outcome<T> ofWrong(String reason) {
    return new Wrong<>(reason);
  }

  /** Reads the JSON form, in which only the wording of its reason marks a pending step. */
  @JsonCreator
  private static <T> Outcome<T> fromJson(
      @JsonUnwrapped T value,
      @JsonProperty("partial") boolean partial,
      @JsonProperty("skipped") @Nullable String skipped,
      @JsonProperty("wrong_results") boolean wrong) {
    if (skipped == null) {
      return partial ? ofPartial(value) : of(value);
    }
    if (skipped.equals(pending().skipped())) {
      return pending();
    }
    return wrong ? ofWrong(skipped) : ofSkipped(skipped);
  }

  /** Returns the figures, whether final or partial, or null if there are none. */
  default @Nullable T value() {
    return null;
  }

  /** Returns why there are no figures, or null if there are some. */
  default @Nullable String skipped() {
    return null;
  }

  default Optional<T> figures() {
    return Optional.ofNullable(value());
  }

  default boolean isPending() {
    return this instanceof Pending;
  }

  default boolean isPartial() {
    return false;
  }

  default boolean isWrong() {
    return false;
  }

  default Outcome<T> map(UnaryOperator<T> change) {
    return switch (this) {
      case Measured<T>(T value) -> of(change.apply(value));
      case Partial<T>(T value) -> ofPartial(change.apply(value));
      case Pending<T> _, Skipped<T> _, Wrong<T> _ -> this;
    };
  }

  /** Formats the figures as a table cell, which reads "n/a" if there are none. */
  default String cell(Function<T, String> format) {
    return figures().map(format).orElse(isWrong() ? "n/a(vectors)" : "n/a");
  }
}
