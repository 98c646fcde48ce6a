package gpubench.device;

import gpubench.text.Setting;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IORunnable;

/** How long to wait for something that has stopped answering, before doing without it. */
public final class Patience {
  private static final String VARIABLE = "GPUBENCH_PATIENCE";
  private static final double USUAL_SECONDS = 15;

  private static volatile boolean exiting;

  private Patience() {}

  /** Ends all retries for good, since a pod gives only a few seconds' notice with its signal. */
  public static void runOut() {
    exiting = true;
  }

  public static Duration forAnOptionalPart() {
    return Duration.ofMillis(
        (long)
            (1e3
                * Setting.of("", null, VARIABLE, System.getenv())
                    .map(Setting::seconds)
                    .orElse(USUAL_SECONDS)));
  }

  /** A network volume takes a while to come back. */
  public static Duration forAFileSystem() {
    return forAnOptionalPart().multipliedBy(2);
  }

  /** Tries again until that time has passed, and then throws the last error. */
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
