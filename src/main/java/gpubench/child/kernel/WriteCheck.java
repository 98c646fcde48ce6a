package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.stats.Chance;
import java.util.Optional;

/**
 * Shows that launches write the digest of every nonce afresh. One kernel poisons the buffer before
 * a launch and another counts the poison after it, both outside the launch's own events.
 */
public final class WriteCheck implements AutoCloseable {
  // Launches are checked at random, as often as this share of their time pays for.
  private static final double SHARE_OF_TIME = 0.003;

  private final OpenDevice openDevice;
  private final CheckKernels checks;
  private final Device.Buffer counter;
  private final int poison;
  private double chance = 1;
  private long nanos;
  private long nonces;
  private long unwritten;
  private double dueByChance;

  public WriteCheck(OpenDevice openDevice) {
    this.openDevice = openDevice;
    checks = openDevice.checks();
    poison = openDevice.random().nextInt();
    counter = openDevice.allocate("sample buffer", Integer.BYTES);
    // A driver may generate the code at a kernel's first launch, which must not be a timed one.
    checks.poison(counter, 1, 0).awaitNanos();
    checks
        .countUnwritten(counter, counter, new ResultLayout.Digest(1, 1, Order.BIG), 0, 0)
        .awaitNanos();
  }

  /**
   * Queues the job, whose digests go to that buffer. The time that it gives is the hash's alone.
   */
  public Device.Launch launch(HashKernel kernel, int datasetMib, Job job, Device.Buffer digests) {
    if (chance < 1 && openDevice.random().nextDouble() >= chance) {
      return kernel.launch(datasetMib, job, _ -> digests);
    }
    ResultLayout.Digest layout = kernel.digest();
    Device.Launch before =
        checks.poison(digests, (long) job.count() * layout.stride() / Integer.BYTES, poison);
    Device.Launch hash = kernel.launch(datasetMib, job, _ -> digests);
    Device.Launch after = checks.countUnwritten(counter, digests, layout, job.count(), poison);
    nonces += job.count();
    dueByChance += Math.scalb((double) job.count(), -Byte.SIZE * layout.hashBytes());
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
  public void checkNext() {
    chance = 1;
  }

  /** Returns the device's time for the checks of all launches that have been awaited. */
  public long nanos() {
    return nanos;
  }

  /** Waits for the device. A short digest may equal the poison by chance, which is allowed for. */
  public Optional<String> fault() {
    long more = Integer.toUnsignedLong(counter.read(0, 1)[0]);
    if (more > 0) {
      counter.fill(0);
      unwritten += more;
    }
    return unwritten <= dueByChance || Chance.explains((double) unwritten, dueByChance)
        ? Optional.empty()
        : Optional.of(String.format("it wrote no digest for %s of %s nonces", unwritten, nonces));
  }

  @Override
  public void close() {
    counter.close();
  }
}
