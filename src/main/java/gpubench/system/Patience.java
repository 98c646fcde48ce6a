package gpubench.system;

import gpubench.system.error.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IORunnable;

/**
 * The timeouts after which gpubench does without a library or a disk that has stopped answering.
 * The user scales them with GPUBENCH_PATIENCE.
 */
public final class Patience {
  private static final String VARIABLE = "GPUBENCH_PATIENCE";
  private static final String USUAL = "15s";

  private static volatile boolean exiting;

  private Patience() {}

  /** Makes every retry give up, now and later. A pod is killed a few seconds after its signal. */
  public static void runOut() {
    exiting = true;
  }

  /** Returns the timeout for a call into one of the {@link OptionalParts}. */
  public static Duration forAnOptionalPart() {
    String text = System.getenv().getOrDefault(VARIABLE, "");
    OptionalDouble seconds = Durations.seconds(text.isBlank() ? USUAL : text);
    if (seconds.isEmpty()) {
      throw new BadInputException(
          "the variable %s is '%s', but must be %s.",
          VARIABLE, text.replaceAll("\\p{Cc}+", " "), Durations.WANTED);
    }
    return Duration.ofMillis((long) (1e3 * seconds.getAsDouble()));
  }

  /**
   * Returns the timeout for a failing disk. It is longer, since a network volume is slow to return.
   */
  public static Duration forAFileSystem() {
    return forAnOptionalPart().multipliedBy(2);
  }

  /** Repeats the work until it succeeds. After the timeout, it throws the last error. */
  public static void retry(Duration limit, IORunnable work) throws IOException {
    long start = System.nanoTime();
    while (true) {
      try {
        work.run();
        return;
      } catch (IOException e) {
        if (exiting || System.nanoTime() - start >= limit.toNanos()) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      }
    }
  }
}
