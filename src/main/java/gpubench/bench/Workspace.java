package gpubench.bench;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.warpmix.Reference;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What all packs share on a device: the buffer that hashes go to, and the supply of new nonces. */
final class Workspace implements AutoCloseable {
  private static final int POISON = 0xdeadbeef;

  private final Device device;
  private final Progress progress;
  private final RandomGenerator random;
  private final Watchdog watchdog;
  private Device.@Nullable Buffer output;
  private long nextNonce;

  Workspace(Device device, Progress progress, RandomGenerator random) {
    this.device = device;
    this.progress = progress;
    this.random = random;
    watchdog = new Watchdog(progress);
    nextNonce = (random.nextLong() >>> 1) & -Reference.WARP;
  }

  Device device() {
    return device;
  }

  Progress progress() {
    return progress;
  }

  Watchdog watchdog() {
    return watchdog;
  }

  RandomGenerator random() {
    return random;
  }

  /** The first of {@code count} nonces that this process has not hashed before. */
  long newNonces(int count) {
    long first = nextNonce;
    nextNonce += count;
    return first;
  }

  Device.Buffer output(int hashes) {
    long bytes = (long) hashes * Long.BYTES;
    if (output == null || output.bytes() < bytes) {
      close();
      output = allocate("output buffer", bytes);
    }
    return output;
  }

  /** So that a kernel that writes nothing cannot pass on what an earlier one left. */
  Device.Buffer poisonedOutput(int hashes) {
    Device.Buffer buffer = output(hashes);
    buffer.fill(POISON);
    return buffer;
  }

  Device.Buffer allocate(String what, long bytes) {
    try {
      return device.allocate(bytes);
    } catch (BenchException e) {
      if (e.failure() != Failure.OUT_OF_MEMORY) {
        throw e;
      }
      throw e.failure()
          .error(
              "the "
                  + Math.ceilDiv(bytes, 1 << 20)
                  + " MiB "
                  + what
                  + " does not fit on "
                  + device.info().title()
                  + ": "
                  + e.getMessage()
                  + ". Choose a smaller size or pack, or stop the other work on the device.");
    }
  }

  static List<Long> readHashes(Device.Buffer buffer, long first, int count) {
    int[] words = buffer.read(first * Long.BYTES, 2 * count);
    return IntStream.range(0, count)
        .mapToObj(i -> ((long) words[2 * i + 1] << 32) | Integer.toUnsignedLong(words[2 * i]))
        .toList();
  }

  @Override
  public void close() {
    if (output != null) {
      output.close();
      output = null;
    }
  }
}
