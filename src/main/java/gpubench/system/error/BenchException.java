package gpubench.system.error;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An error for the user. The first line of its message names the cause and the fix, and a
 * compiler's log may follow. The main class prints the message once, without a stack trace.
 *
 * <p>The subclass says what kind of failure it was, and decides the exit status. Code that can go
 * on after one kind catches that subclass, as in {@code catch (OutOfMemoryException e)}. The user's
 * text belongs among a constructor's values, never in its format string:
 *
 * <pre>{@code
 * throw new BadInputException("no pack is named %s. Choose one of %s.", name, known);
 * }</pre>
 */
public abstract class BenchException extends RuntimeException {
  /** Orders errors by severity: a failure to start, then a stop part-way, then wrong results. */
  public static Comparator<BenchException> bySeverity() {
    return Comparator.comparing((BenchException error) -> error instanceof WrongResultsException)
        .thenComparingInt(BenchException::exitStatus);
  }

  private final int exitStatus;
  private final transient Function<String, BenchException> sameKind;

  /** {@code sameKind} is the subclass's constructor, which {@link #withMessage} calls. */
  protected BenchException(
      int exitStatus, String causeAndFix, Function<String, BenchException> sameKind) {
    super(causeAndFix);
    this.exitStatus = exitStatus;
    this.sameKind = sameKind;
  }

  /** Returns an error of the same kind with another message. */
  public BenchException withMessage(String causeAndFix) {
    return sameKind.apply(causeAndFix);
  }

  @FormatMethod
  public BenchException withMessage(String format, Object... values) {
    return withMessage(String.format(format, values));
  }

  /** Returns the error itself, or a one-line report if it is a bug in gpubench. */
  public static BenchException from(Throwable thrown) {
    if (thrown instanceof BenchException known) {
      return known;
    }
    if (thrown instanceof OutOfMemoryError full) {
      // A parallel stream throws a copy with no message, whose cause is the original.
      return full.getCause() instanceof OutOfMemoryError original
          ? from(original)
          : Heap.ofThisProcess().explain(full);
    }
    if (thrown instanceof CompletionException && thrown.getCause() != null) {
      return from(thrown.getCause());
    }
    String place =
        Stream.of(thrown.getStackTrace())
            .map(String::valueOf)
            .filter(frame -> frame.startsWith("gpubench."))
            .findFirst()
            .orElse("an unknown place");
    return new StoppedException(
        "internal error: " + thrown + " in " + place + ". Please report it.");
  }

  /**
   * Throws one error that has all the messages, and is of the most severe kind. Does nothing if the
   * list is empty.
   */
  public static void throwTogether(List<BenchException> errors) {
    if (!errors.isEmpty()) {
      throw Collections.max(errors, bySeverity())
          .withMessage(
              errors.stream().map(BenchException::getMessage).collect(Collectors.joining("\n")));
    }
  }

  public int exitStatus() {
    return exitStatus;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  public String firstLine() {
    return getMessage().lines().findFirst().orElse("");
  }
}
