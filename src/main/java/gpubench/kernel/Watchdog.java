package gpubench.kernel;

import gpubench.Progress;
import gpubench.device.Device;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Says how long each wait for a device may last before it counts as a hang. */
public final class Watchdog {
  public static final int COMPILE_SECONDS = 300;
  // With launches of a quarter of a second these come to 25 s, which a busy host does not reach.
  private static final int LAUNCH_SECONDS = 20;
  private static final int LAUNCH_FACTOR = 20;
  // Some drivers generate the code at the first launch, which takes a few times the compile.
  private static final int COMPILE_FACTOR = 5;
  private static final int LAUNCHES_REMEMBERED = 16;

  private final Progress progress;
  private final long[] recentNanos = new long[LAUNCHES_REMEMBERED];
  private long launches;

  public Watchdog(Progress progress) {
    this.progress = progress;
  }

  public void beforeCompile() {
    progress.expectNewsWithin(COMPILE_SECONDS);
  }

  <T> T compiling(Supplier<T> compile) {
    beforeCompile();
    return progress.onTheHost(compile);
  }

  /** {@code compileNanos} is 0 unless this is a kernel's first launch. */
  public Device.Launch watch(Supplier<Device.Launch> launcher, long compileNanos) {
    long longest = LongStream.of(recentNanos).max().orElseThrow();
    long allowance = Math.max(LAUNCH_FACTOR * longest, COMPILE_FACTOR * compileNanos);
    progress.expectNewsWithin(LAUNCH_SECONDS + (int) Math.ceil(allowance / 1e9));
    Device.Launch launch = launcher.get();
    return () -> {
      long nanos = launch.awaitNanos();
      recentNanos[(int) (launches++ % LAUNCHES_REMEMBERED)] = nanos;
      return nanos;
    };
  }
}
