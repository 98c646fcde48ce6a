package gpubench.child.output.digests;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.HelperKernels.WarpOrder;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.SpotCheck;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Shows that the timed batches write their digests. That is all that can be checked at a size where
 * no hash is known. The subclasses also check the digests' values.
 */
class DigestSpotCheck implements SpotCheck {
  final DigestOutput output;
  final HashKernel kernel;
  final int batch;
  private final WriteCheck writeCheck;
  private final long warmUpNanos;

  DigestSpotCheck(DigestOutput output, int batch) {
    this.output = output;
    this.batch = batch;
    kernel = output.kernel();
    writeCheck = new WriteCheck(kernel.openDevice);
    warmUpNanos = kernel.launch(output.sizeMib(), kernel.newJob(batch)).awaitNanos();
  }

  /** Chooses the nonces of the next batch. */
  Job nextJob() {
    return kernel.newJob(batch);
  }

  /** Queues the copying of a sample behind the job. Returns the kernel that copies it, if any. */
  Device.Launch keepSample(Job job) {
    return Device.Launch.NONE;
  }

  Evidence readSample(boolean isFinal) {
    return new Evidence(0, Optional::empty);
  }

  /** Returns the buffer that the batches write their digests to. */
  final Device.Buffer digests() {
    return kernel.openDevice.output(output.bytesOf(batch));
  }

  @Override
  public final long warmUpNanos() {
    return warmUpNanos;
  }

  @Override
  public final QueuedBatch launch() {
    Job job = nextJob();
    Device.Launch hashing = writeCheck.launch(output, job, digests());
    Device.Launch keeping = keepSample(job);
    return new QueuedBatch(job, hashing, () -> writeCheck.takeNanos() + keeping.awaitNanos());
  }

  @Override
  public final Evidence read(boolean isFinal) {
    output.failOn(writeCheck.fault());
    return readSample(isFinal);
  }

  @Override
  public void close() {
    writeCheck.close();
  }

  /** Keeps random warps of the timed batches, for the CPU reference to recompute. */
  static final class ByReference extends DigestSpotCheck {
    private static final int WARPS_PER_INTERIM_READ = 4;
    // A step of this many launches keeps enough warps for its whole sample.
    private static final int LAUNCHES_FOR_A_SAMPLE = 3;
    private static final int LEAST_SLOTS = 16;

    /**
     * The first {@code warps} of a launch in a random order, which lie in the buffer from the warp
     * {@code at} on. {@code warpsRead} of them have been handed out.
     */
    private record KeptWarps(Job job, WarpOrder order, int at, int warps, int warpsRead) {}

    private final int warp = kernel.warp();
    private final int warpBytes = (int) output.bytesOf(warp);
    private final int warpsPerRead = LaunchSize.SMALLEST / warp;
    private final int slots;
    private final int warpsPerSlot;
    private final RandomGenerator random = kernel.openDevice.random;
    private final Device.Buffer buffer;
    // The latest launch comes first. A launch that has given a warp goes to the end.
    private final Deque<KeptWarps> kept = new ArrayDeque<>();
    private long launches;
    private boolean wasRead;

    ByReference(DigestOutput output, int batch, SampleSize size) {
      super(output, batch);
      int wanted = size.hashes() / warp;
      int forTheSample = Math.ceilDiv(wanted, LAUNCHES_FOR_A_SAMPLE);
      warpsPerSlot = Math.min(Math.max(forTheSample, warpsPerRead), batch / warp);
      slots = Math.max(LEAST_SLOTS, wanted / warpsPerSlot);
      long bytes = ((long) slots * warpsPerSlot + warpsPerRead) * warpBytes;
      buffer = kernel.openDevice.allocate("sample buffer", bytes);
      // A driver may generate the code at a kernel's first launch, which must not be a timed one.
      WarpOrder any = WarpOrder.of(1, random);
      kernel.openDevice.helpers.keepWarps(buffer, 0, buffer, warpBytes, any, 0).awaitNanos();
    }

    /**
     * Uses reservoir sampling, so every launch so far is equally likely to hold a slot. The latest
     * always gets at least a small extra slot, since a fault that starts late shows there.
     */
    @Override
    Device.Launch keepSample(Job job) {
      int slot = (int) Math.min(slots, launches < slots ? launches : random.nextLong(launches + 1));
      launches++;
      int at = slot * warpsPerSlot;
      int warps = slot < slots ? warpsPerSlot : Math.min(warpsPerSlot, warpsPerRead);
      WarpOrder order = WarpOrder.of(batch / warp, random);
      kept.removeIf(other -> other.at == at);
      kept.addFirst(new KeptWarps(job, order, at, warps, 0));
      return kernel.openDevice.helpers.keepWarps(buffer, at, digests(), warpBytes, order, warps);
    }

    @Override
    Evidence readSample(boolean isFinal) {
      Reference reference = kernel.loaded.reference().orElseThrow();
      // A slow reference gets at most a second's work, which may be only part of a warp.
      int perSecond = reference.hashesPerSecond(output.sizeMib());
      int hashes = Math.min(warp, perSecond);
      int most = isFinal || !wasRead ? warpsPerRead : WARPS_PER_INTERIM_READ;
      wasRead = true;
      List<Vectors.Warp> sample = new ArrayList<>();
      while (sample.size() < Math.min(perSecond / hashes, most)
          && kept.pollFirst()
              instanceof KeptWarps(Job job, WarpOrder order, int at, int warps, int read)) {
        int from = random.nextInt(warp - hashes + 1);
        long nonce = job.firstNonce() + (long) order.warp(read) * warp + from;
        List<String> actual =
            output.read(buffer, (at + read) * warp, warp).subList(from, from + hashes);
        sample.add(new Vectors.Warp(job.header(), output.sizeMib(), nonce, actual));
        if (read + 1 < warps) {
          kept.addLast(new KeptWarps(job, order, at, warps, read + 1));
        }
      }
      return new Evidence(
          sample.size() * hashes, () -> new Vectors("", sample).firstDifference(reference));
    }

    @Override
    public void close() {
      buffer.close();
      super.close();
    }
  }

  /** Checks a pack with no reference, by placing a warp of vectors in every batch. */
  static final class ByVectors extends DigestSpotCheck {
    private final List<Vectors.Warp> warps;
    private final long warpBytes = output.bytesOf(Reference.WARP);
    private final RecentLaunches<Vectors.Warp> launches;
    private final Device.Buffer poison;
    private Vectors.Warp covered;

    ByVectors(DigestOutput output, int batch) {
      super(output, batch);
      List<Vectors.Warp> vectors = kernel.vectorsAt(output.sizeMib());
      // Changing the header may have to wait for the queue, so a timed step keeps to one header.
      String header = kernel.openDevice.pickAtRandom(vectors).header();
      warps = vectors.stream().filter(warp -> warp.header().equals(header)).toList();
      covered = warps.getFirst();
      launches = new RecentLaunches<>(kernel.openDevice, warpBytes);
      poison = kernel.openDevice.allocate("sample buffer", warpBytes);
      poison.fill(OpenDevice.POISON);
    }

    @Override
    Job nextJob() {
      covered = kernel.openDevice.pickAtRandom(warps);
      Job job =
          kernel.jobAround(covered.header(), covered.start(), kernel.randomWarpIn(batch), batch);
      // An earlier launch may have left the right answer in the same place.
      poison.copyTo(0, digests(), offsetOfCovered(job), warpBytes);
      return job;
    }

    @Override
    Device.Launch keepSample(Job job) {
      digests().copyTo(offsetOfCovered(job), launches.buffer, launches.add(covered), warpBytes);
      return Device.Launch.NONE;
    }

    @Override
    Evidence readSample(boolean isFinal) {
      int hashes = 0;
      Optional<String> wrong = Optional.empty();
      for (RecentLaunches.Slot<Vectors.Warp> slot : launches.takeUnread()) {
        Vectors.Warp known = slot.launch();
        int place = (int) (slot.offset() / output.layout().stride());
        wrong = wrong.or(() -> known.firstDifference(output.read(launches.buffer, place, known)));
        hashes += known.hashes().size();
      }
      // The timed batches may have covered only some of the vectors.
      Optional<String> difference =
          isFinal && hashes > 0 ? wrong.or(output::firstWrongAtUngatedSize) : wrong;
      return new Evidence(hashes, () -> difference);
    }

    private long offsetOfCovered(Job job) {
      return output.bytesOf(job.placeOf(covered.start()));
    }

    @Override
    public void close() {
      launches.buffer.close();
      poison.close();
      super.close();
    }
  }
}
