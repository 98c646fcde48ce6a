package gpubench.child.output.pair;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.digests.DigestOutput;
import gpubench.child.task.GuardTasks.Disagreement;
import gpubench.device.Device;
import gpubench.pack.algorithm.Reference;
import gpubench.results.Outcome;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Compares every digest of two kernels, on the device. A range is one of NEW's batches, launched as
 * when it is timed, and OLD covers that range with batches of its own.
 */
final class DigestPair implements KernelPair {
  private static final int MOST_LISTED = 8;

  private final DigestOutput old;
  private final DigestOutput changed;
  private final Consumer<HashKernel> makeRoomFor;
  private final OpenDevice openDevice;
  private final int oldBatch;
  private final int newBatch;
  private final Device.Buffer oldDigests;
  private final Device.Buffer newDigests;
  private final Device.Buffer differences;

  DigestPair(DigestOutput old, DigestOutput changed, Consumer<HashKernel> makeRoomFor) {
    this.old = old;
    this.changed = changed;
    this.makeRoomFor = makeRoomFor;
    openDevice = old.kernel().openDevice;
    makeRoomFor.accept(old.kernel());
    oldBatch = old.kernel().batchSize(old.sizeMib());
    makeRoomFor.accept(changed.kernel());
    newBatch = changed.kernel().batchSize(changed.sizeMib());
    oldDigests =
        openDevice.allocate("buffer of OLD's digests", old.bytesOf(oldBatch + Reference.WARP));
    newDigests =
        openDevice.allocate("buffer of NEW's digests", changed.bytesOf(newBatch + Reference.WARP));
    differences = openDevice.allocate("list of differences", (1L + MOST_LISTED) * Integer.BYTES);
  }

  @Override
  public long span() {
    return 2 * Long.highestOneBit((long) oldBatch + newBatch);
  }

  @Override
  public Outcome compare(String header, long firstNonce) {
    // The two poisons differ, so a digest that neither kernel writes is a difference too.
    newDigests.fill(OpenDevice.POISON);
    hash(changed, new Job(header, firstNonce, newBatch, BigInteger.ZERO), newDigests);
    long differing = 0;
    List<Disagreement> first = new ArrayList<>();
    for (int done = 0; done < newBatch; done += oldBatch) {
      int count = Math.min(oldBatch, newBatch - done);
      oldDigests.fill(~OpenDevice.POISON);
      hash(
          old,
          new Job(
              header,
              firstNonce + done,
              old.kernel().batches.allowed(old.kernel().wholeGroups(count)),
              BigInteger.ZERO),
          oldDigests);
      differences.fill(0);
      openDevice
          .helpers
          .compareDigests(
              differences, newDigests, done, changed.layout(), oldDigests, old.layout(), count)
          .awaitNanos();
      int[] found = differences.read(0, 1 + MOST_LISTED);
      differing += found[0];
      for (int place :
          IntStream.of(found)
              .skip(1)
              .limit(Math.min(found[0], MOST_LISTED - first.size()))
              .sorted()
              .toArray()) {
        String before = digestAt(place, old, oldDigests);
        first.add(
            new Disagreement(
                header,
                firstNonce + done + place,
                before,
                digestAt(done + place, changed, newDigests)));
      }
    }
    return new Outcome(newBatch, null, differing, first);
  }

  @Override
  public void close() {
    List.of(oldDigests, newDigests, differences).forEach(Device.Buffer::close);
  }

  private void hash(DigestOutput side, Job job, Device.Buffer digests) {
    makeRoomFor.accept(side.kernel());
    side.kernel().launch(side.sizeMib(), job, digests).awaitNanos();
  }

  private static String digestAt(int place, DigestOutput side, Device.Buffer digests) {
    return side.read(digests, place & -Reference.WARP, Reference.WARP).get(place % Reference.WARP);
  }
}
