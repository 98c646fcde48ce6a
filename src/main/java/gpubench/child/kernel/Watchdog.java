package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.system.Awaited;
import gpubench.system.HostClock;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Tells the parent what each wait is for, and how long it may last before it counts as a hang. */
public final class Watchdog {
  public static final int COMPILE_SECONDS = 300;
  // A launch gets 20 s plus 20 times the longest recent one. Even a busy host stays below that.
  private static final int LAUNCH_SECONDS = 20;
  private static final int LAUNCH_FACTOR = 20;
  // Some drivers generate the code at the first launch, which takes a few times the compile.
  private static final int COMPILE_FACTOR = 5;
  private static final int LAUNCHES_REMEMBERED = 16;
  // The reference is gpubench's own code and always ends, however starved the host is.
  private static final int REFERENCE_SECONDS = 3600;

  /** The parent process as the child sees it, which ends a hung child and explains a crash. */
  public interface Supervisor {
    /** Sets the deadline. A longer time without a progress report then counts as a hang. */
    void expect(Awaited awaited, int withinSeconds);

    /** Sets the hint to show if the child now crashes or hangs, such as which kernel runs. */
    void suspect(String hint);
  }

  private final Supervisor supervisor;
  private final DeviceTurnLock turns;
  private final HostClock clock;
  private final long[] recentNanos = new long[LAUNCHES_REMEMBERED];
  private long launches;
  private long slowestFirstNanos;

  public Watchdog(Supervisor supervisor, DeviceTurnLock turns, HostClock clock) {
    this.clock = clock;
    this.supervisor = supervisor;
    this.turns = turns;
  }

  /** Sets the hint to show if the child now crashes or hangs. An empty hint clears it. */
  public void suspect(String hint) {
    supervisor.suspect(hint);
  }

  public void beforeCompile() {
    expect(Awaited.COMPILER, COMPILE_SECONDS);
  }

  <T> T compiling(Supplier<T> compile) {
    beforeCompile();
    return turns.onTheHost(compile);
  }

  /** Runs or awaits work of the CPU reference, under its own long deadline. */
  public <T> T awaitReference(Supplier<T> work) {
    return awaiting(Awaited.REFERENCE, REFERENCE_SECONDS, work);
  }

  public <T> T awaitSensors(Supplier<T> work) {
    return awaiting(Awaited.SENSORS, COMPILE_SECONDS, work);
  }

  /** Queues a launch under a deadline. {@code compileNanos} is 0 except for a first launch. */
  public Device.Launch watch(Supplier<Device.Launch> launcher, Awaited kind, long compileNanos) {
    expectLaunch(kind, compileNanos);
    long start = clock.nanos();
    Device.Launch launch = launcher.get();
    return () -> {
      // Launches that were queued since then have set deadlines of their own.
      expectLaunch(kind, compileNanos);
      long nanos = launch.awaitNanos();
      recentNanos[(int) (launches++ % LAUNCHES_REMEMBERED)] = nanos;
      if (kind == Awaited.FIRST_LAUNCH) {
        slowestFirstNanos = Math.max(slowestFirstNanos, clock.nanos() - start - nanos);
      }
      return nanos;
    };
  }

  private <T> T awaiting(Awaited awaited, int seconds, Supplier<T> work) {
    expect(awaited, seconds);
    T result = work.get();
    expectLaunch(Awaited.LAUNCH, 0);
    return result;
  }

  private void expect(Awaited awaited, int withinSeconds) {
    if (turns.isGuest()) {
      turns.setGuestsDeadline(awaited, withinSeconds);
    } else {
      supervisor.expect(awaited, withinSeconds);
    }
  }

  private void expectLaunch(Awaited kind, long compileNanos) {
    long longest = LongStream.of(recentNanos).max().orElseThrow();
    // PoCL generates the code again when the grid has grown.
    long forACompile = COMPILE_FACTOR * Math.max(compileNanos, slowestFirstNanos);
    long allowance = Math.max(LAUNCH_FACTOR * longest, forACompile);
    expect(kind, LAUNCH_SECONDS + (int) Math.ceil(allowance / 1e9));
  }
}
