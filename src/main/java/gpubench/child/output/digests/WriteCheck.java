package gpubench.child.output.digests;

import gpubench.child.kernel.HelperKernels;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.device.Device;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.stats.Chance;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Shows that launches write a fresh digest for every nonce. One kernel fills the buffer with a
 * random word, the poison, before a launch, and another counts the poison that is left after it.
 * Neither counts towards the launch's time.
 */
final class WriteCheck implements AutoCloseable {
  // Launches are checked at random, so often that the checks take this share of the time.
  private static final double SHARE_OF_TIME = 0.003;

  private final RandomGenerator random;
  private final HelperKernels helpers;
  private final Device.Buffer counter;
  private final int poison;
  private double chance = 1;
  private long nanos;
  private long nonces;
  private long unwritten;
  private double expectedByChance;

  WriteCheck(OpenDevice openDevice) {
    random = openDevice.random;
    helpers = openDevice.helpers;
    poison = random.nextInt();
    counter = openDevice.allocate("sample buffer", Integer.BYTES);
    // A driver may generate the code at a kernel's first launch, which must not be a timed one.
    helpers.poison(counter, 1, 0).awaitNanos();
    var anyLayout = new ResultLayout.Digest(1, 1, Order.BIG);
    helpers.countUnwritten(counter, counter, anyLayout, 0, 0).awaitNanos();
  }

  /** Queues the job, whose digests go to that buffer. Awaiting it gives only the hash's time. */
  Device.Launch launch(DigestOutput output, Job job, Device.Buffer digests) {
    if (chance < 1 && random.nextDouble() >= chance) {
      return output.kernel().launch(output.sizeMib(), job, digests);
    }
    ResultLayout.Digest layout = output.layout();
    Device.Launch before =
        helpers.poison(digests, output.bytesOf(job.count()) / Integer.BYTES, poison);
    Device.Launch hash = output.kernel().launch(output.sizeMib(), job, digests);
    Device.Launch after = helpers.countUnwritten(counter, digests, layout, job.count(), poison);
    nonces += job.count();
    expectedByChance += Math.scalb((double) job.count(), -Byte.SIZE * layout.hashBytes());
    return () -> {
      long cost = before.awaitNanos();
      long hashNanos = hash.awaitNanos();
      cost += after.awaitNanos();
      nanos += cost;
      chance = SHARE_OF_TIME * hashNanos / Math.max(1, cost);
      return hashNanos;
    };
  }

  /** Makes sure that the next launch is checked. */
  void checkNext() {
    chance = 1;
  }

  /** Returns the device's time for the checks that have been awaited since the last call. */
  long takeNanos() {
    long taken = nanos;
    nanos = 0;
    return taken;
  }

  /** Waits for the device. A short digest may equal the poison by chance, which is allowed for. */
  Optional<String> fault() {
    long more = Integer.toUnsignedLong(counter.read(0, 1)[0]);
    if (more > 0) {
      counter.fill(0);
      unwritten += more;
    }
    if (unwritten <= expectedByChance || Chance.explains((double) unwritten, expectedByChance)) {
      return Optional.empty();
    }
    return Optional.of(String.format("it wrote no digest for %s of %s nonces", unwritten, nonces));
  }

  @Override
  public void close() {
    counter.close();
  }
}
