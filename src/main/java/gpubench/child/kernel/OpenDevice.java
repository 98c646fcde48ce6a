package gpubench.child.kernel;

import gpubench.child.kernel.Watchdog.Supervisor;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.pack.algorithm.Reference;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.OutOfMemoryException;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A device that has been opened, with everything that the packs on it share: the buffer that
 * digests go to, gpubench's own helper kernels, the supply of new nonces, and the host's clock.
 */
public final class OpenDevice implements AutoCloseable {
  /** The word that fills a buffer before a launch, so that an unwritten result shows. */
  public static final int POISON = 0xdeadbeef;

  private static final long LONG_LAUNCH_NANOS = 250_000_000;
  private static final int FAR_TOO_SHORT = 4;

  public final Device device;
  public final Progress progress;
  public final RandomGenerator random;
  public final HostClock clock;
  public final Watchdog watchdog;
  public final DeviceTurnLock turns;
  public final HelperKernels helpers = new HelperKernels(this);

  private Device.@Nullable Buffer output;
  private long nextNonce;
  private long peakBytes;

  /** Whether the wall clock has contradicted the device's events in some step. */
  public boolean timerWasWrong;

  public OpenDevice(
      Device device,
      Progress progress,
      Supervisor supervisor,
      RandomGenerator random,
      HostClock clock) {
    this.clock = clock;
    this.device = device;
    turns = new DeviceTurnLock(progress, clock);
    this.progress =
        Progress.of(
            progress::note,
            progress::detail,
            activity -> {
              if (turns.isGuest()) {
                turns.offerAsGuest();
              } else {
                progress.working(activity);
              }
            });
    this.random = random;
    watchdog = new Watchdog(supervisor, turns, clock);
    nextNonce = (random.nextLong() >>> 1) & -Reference.WARP;
  }

  public DeviceInfo info() {
    return device.info();
  }

  public boolean isCpu() {
    return info().kind() == DeviceInfo.Kind.CPU;
  }

  /** Reports what is being done, which also shows the parent that this process has not hung. */
  public void working(String activity) {
    progress.working(Progress.Activity.of(activity));
  }

  /**
   * Waits for a launch whose time decides the size of later ones. If the event timer runs far too
   * short, they would grow until they looked like a hang, so the wall clock is then used instead.
   */
  public long awaitForSizing(Device.Launch launch) {
    long start = clock.nanos();
    long event = launch.awaitNanos();
    long wall = clock.nanos() - start;
    return wall > Math.max(LONG_LAUNCH_NANOS, FAR_TOO_SHORT * event) ? wall : event;
  }

  public <T> T pickAtRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns the first of {@code count} nonces that this process has not hashed before. */
  long newNonces(int count) {
    long first = nextNonce;
    nextNonce += Math.ceilDiv(count, Reference.WARP) * (long) Reference.WARP;
    return first;
  }

  /** Returns the shared buffer for results, which is replaced if it is too small. */
  public Device.Buffer output(long bytes) {
    if (output == null || output.bytes() < bytes) {
      freeOutput();
      output = allocate("output buffer", bytes);
    }
    return output;
  }

  /** Returns the output buffer filled with {@link #POISON}, so that it holds no earlier results. */
  public Device.Buffer poisonedOutput(long bytes) {
    Device.Buffer buffer = output(bytes);
    buffer.fill(POISON);
    return buffer;
  }

  /** {@code what} names the buffer in the error if it does not fit. */
  public Device.Buffer allocate(String what, long bytes) {
    try {
      Device.Buffer buffer = device.allocate(bytes);
      peakBytes = Math.max(peakBytes, device.allocatedBytes());
      return buffer;
    } catch (OutOfMemoryException e) {
      throw e.withMessage(
          "the %s MiB %s does not fit on %s: %s. Choose a smaller size or pack, or stop the"
              + " other work on the device.",
          Math.ceilDiv(bytes, 1 << 20), what, device.info().title(), e.getMessage());
    }
  }

  /** Returns the most memory that was allocated at one time. */
  public long peakBytes() {
    return peakBytes;
  }

  @Override
  public void close() {
    freeOutput();
    helpers.close();
  }

  private void freeOutput() {
    Optional.ofNullable(output).ifPresent(Device.Buffer::close);
    output = null;
  }
}
