package gpubench.results;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A step's figures, {@code partial} until it has ended, or the reason why it has none. */
public record Outcome<T>(
    @JsonUnwrapped @Nullable T value,
    @Nullable Boolean partial,
    @Nullable String skipped,
    @Nullable Boolean wrongResults) {
  private static final String NOT_REACHED = "the run has not reached this step";

  public Outcome {
    // Reading makes an empty value of whatever is not there.
    value = skipped == null ? value : null;
  }

  public static <T> Outcome<T> of(T figures) {
    return new Outcome<>(figures, null, null, null);
  }

  public static <T> Outcome<T> ofPartial(T figures) {
    return new Outcome<>(figures, true, null, null);
  }

  public static <T> Outcome<T> ofSkipped(String reason) {
    return new Outcome<>(null, null, reason, null);
  }

  /** Stands for a kernel that gave wrong hashes, and so has no figures. */
  public static <T> Outcome<T> ofWrong(String reason) {
    return new Outcome<>(null, null, reason, true);
  }

  public static <T> Outcome<T> pending() {
    return ofSkipped(NOT_REACHED);
  }

  public Optional<T> figures() {
    return Optional.ofNullable(value);
  }

  public Outcome<T> map(UnaryOperator<T> change) {
    return value == null ? this : new Outcome<>(change.apply(value), partial, null, null);
  }

  /** Returns one of the figures, or 0 if there are none. */
  public double number(ToDoubleFunction<T> figure) {
    return value == null ? 0 : figure.applyAsDouble(value);
  }

  public boolean isPending() {
    return NOT_REACHED.equals(skipped);
  }

  public boolean isPartial() {
    return Objects.equals(partial, true);
  }

  public boolean isWrong() {
    return Objects.equals(wrongResults, true);
  }

  /** Returns the figures as the row shows them. */
  public String cell(Function<T, String> text) {
    return figures().map(text).orElse(isWrong() ? "n/a(vectors)" : "n/a");
  }
}
