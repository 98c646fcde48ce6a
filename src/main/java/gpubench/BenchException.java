package gpubench;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An error for the user. Its first line names the cause and the fix, and a log may follow. */
public class BenchException extends RuntimeException {
  /** Wrong results are gravest, then a stop part-way, then a failure to start. */
  public static final Comparator<BenchException> BY_GRAVITY =
      Comparator.comparing((BenchException error) -> error.failure() == Failure.WRONG_RESULTS)
          .thenComparingInt(error -> error.failure().exitStatus());

  private final Failure failure;

  protected BenchException(Failure failure, String message) {
    super(message);
    this.failure = failure;
  }

  /** The error itself, or a one-line account of a fault in gpubench. */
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
    return Failure.STOPPED.error(
        "internal error: " + thrown + " in " + place + ". Please report it.");
  }

  /**
   * Throws one error with all their messages and the gravest one's status, unless there are none.
   */
  public static void throwTogether(List<BenchException> errors) {
    if (!errors.isEmpty()) {
      throw Collections.max(errors, BY_GRAVITY)
          .failure()
          .error(errors.stream().map(BenchException::getMessage).collect(Collectors.joining("\n")));
    }
  }

  public Failure failure() {
    return failure;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  public String firstLine() {
    return getMessage().lines().findFirst().orElse("");
  }
}
