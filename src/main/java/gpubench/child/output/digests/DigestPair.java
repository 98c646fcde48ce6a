package gpubench.child.output.digests;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.KernelPair;
import gpubench.child.task.GuardTasks.Disagreement;
import gpubench.device.Device;
import gpubench.pack.algorithm.Reference;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Compares every digest of two kernels, on the device. Both are launched in batches of their usual
 * size. A range is one batch of the kernel with the longer batches, and the other covers it in
 * several.
 */
public final class DigestPair implements KernelPair {
  private static final int MOST_LISTED = 8;

  private final Consumer<HashKernel> makeRoomFor;
  private final OpenDevice openDevice;
  private final Side old;
  private final Side changed;
  private final Device.Buffer differences;

  private record Side(DigestOutput output, int batch, Device.Buffer digests) {
    String digestAt(int place) {
      return output
          .read(digests, place & -Reference.WARP, Reference.WARP)
          .get(place % Reference.WARP);
    }
  }

  public DigestPair(DigestOutput old, DigestOutput changed, Consumer<HashKernel> makeRoomFor) {
    this.makeRoomFor = makeRoomFor;
    openDevice = old.kernel().openDevice;
    this.old = side("OLD", old);
    this.changed = side("NEW", changed);
    differences = openDevice.allocate("list of differences", (1L + MOST_LISTED) * Integer.BYTES);
  }

  private Side side(String name, DigestOutput output) {
    makeRoomFor.accept(output.kernel());
    int batch = output.kernel().batchSize(output.sizeMib());
    long bytes = output.bytesOf(batch + Reference.WARP);
    return new Side(output, batch, openDevice.allocate("buffer of " + name + "'s digests", bytes));
  }

  @Override
  public RangeResult compare(String header, FirstNonces firstNonces) {
    boolean oldIsLonger = old.batch > changed.batch;
    Side longer = oldIsLonger ? old : changed;
    Side shorter = oldIsLonger ? changed : old;
    int alignment = Math.max(Integer.lowestOneBit(old.batch), Integer.lowestOneBit(changed.batch));
    long firstNonce = firstNonces.draw(alignment, (long) longer.batch + shorter.batch);
    // The two poisons differ, so a digest that neither kernel writes is a difference too.
    hash(longer, header, firstNonce, OpenDevice.POISON);
    long differing = 0;
    List<Disagreement> first = new ArrayList<>();
    for (int done = 0; done < longer.batch; done += shorter.batch) {
      hash(shorter, header, firstNonce + done, ~OpenDevice.POISON);
      differences.fill(0);
      openDevice
          .helpers
          .compareDigests(
              differences,
              longer.digests,
              done,
              longer.output.layout(),
              shorter.digests,
              shorter.output.layout(),
              Math.min(shorter.batch, longer.batch - done))
          .awaitNanos();
      int[] found = differences.read(0, 1 + MOST_LISTED);
      differing += found[0];
      int listed = Math.min(found[0], MOST_LISTED - first.size());
      for (int place : IntStream.of(found).skip(1).limit(listed).sorted().toArray()) {
        first.add(
            new Disagreement(
                header,
                firstNonce + done + place,
                old.digestAt(oldIsLonger ? done + place : place),
                changed.digestAt(oldIsLonger ? place : done + place)));
      }
    }
    return new RangeResult(longer.batch, null, differing, first);
  }

  @Override
  public void close() {
    List.of(old.digests, changed.digests, differences).forEach(Device.Buffer::close);
  }

  private void hash(Side side, String header, long firstNonce, int poison) {
    HashKernel kernel = side.output.kernel();
    makeRoomFor.accept(kernel);
    side.digests.fill(poison);
    Job job = new Job(header, firstNonce, side.batch, BigInteger.ZERO);
    kernel.launch(side.output.sizeMib(), job, side.digests).awaitNanos();
  }
}
