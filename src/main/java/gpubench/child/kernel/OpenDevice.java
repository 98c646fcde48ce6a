package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.pack.recipe.Reference;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.OutOfMemoryException;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What all packs share on a device: the buffer that hashes go to, and the supply of new nonces. */
public final class OpenDevice implements AutoCloseable {
  public static final int POISON = 0xdeadbeef;

  private static final long LONG_LAUNCH_NANOS = 250_000_000;
  private static final int FAR_TOO_SHORT = 4;

  private final Device device;
  private final Progress progress;
  private final RandomGenerator random;
  private final HostClock clock;
  private final Watchdog watchdog;
  private final DeviceTurnLock turns;
  private Device.@Nullable Buffer output;
  private @Nullable MessageWriter messageWriter;
  private @Nullable CheckKernels checks;
  private long nextNonce;

  private long peakBytes;
  private boolean timerWasWrong;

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
    watchdog = new Watchdog(supervisor, turns);
    nextNonce = (random.nextLong() >>> 1) & -Reference.WARP;
  }

  public Device device() {
    return device;
  }

  public Progress progress() {
    return progress;
  }

  public Watchdog watchdog() {
    return watchdog;
  }

  public DeviceTurnLock turns() {
    return turns;
  }

  public HostClock clock() {
    return clock;
  }

  /** Whether the wall clock has contradicted the device's events in some step. */
  public boolean timerWasWrong() {
    return timerWasWrong;
  }

  public void noteWrongTimer() {
    timerWasWrong = true;
  }

  /**
   * Waits for a launch that sizes others. A timer that runs far too short would let those grow
   * until they passed for a hang, so the wall clock then stands in.
   */
  public long awaitForSizing(Device.Launch launch) {
    long start = clock.nanos();
    long event = launch.awaitNanos();
    long wall = clock.nanos() - start;
    return wall > Math.max(LONG_LAUNCH_NANOS, FAR_TOO_SHORT * event) ? wall : event;
  }

  public RandomGenerator random() {
    return random;
  }

  /** The first of {@code count} nonces that this process has not hashed before. */
  long newNonces(int count) {
    long first = nextNonce;
    nextNonce += Math.ceilDiv(count, Reference.WARP) * (long) Reference.WARP;
    return first;
  }

  MessageWriter messageWriter() {
    if (messageWriter == null) {
      messageWriter = new MessageWriter(this);
    }
    return messageWriter;
  }

  public CheckKernels checks() {
    if (checks == null) {
      checks = new CheckKernels(this);
    }
    return checks;
  }

  public Device.Buffer output(long bytes) {
    if (output == null || output.bytes() < bytes) {
      freeOutput();
      output = allocate("output buffer", bytes);
    }
    return output;
  }

  /** So that a kernel that writes nothing cannot pass on what an earlier one left. */
  public Device.Buffer poisonedOutput(long bytes) {
    Device.Buffer buffer = output(bytes);
    buffer.fill(POISON);
    return buffer;
  }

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

  /** The most that its buffers have come to at one time. */
  public long peakBytes() {
    return peakBytes;
  }

  @Override
  public void close() {
    freeOutput();
    Optional.ofNullable(messageWriter).ifPresent(MessageWriter::close);
    Optional.ofNullable(checks).ifPresent(CheckKernels::close);
  }

  private void freeOutput() {
    if (output != null) {
      output.close();
      output = null;
    }
  }
}
