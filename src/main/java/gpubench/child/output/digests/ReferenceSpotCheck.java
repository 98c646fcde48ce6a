package gpubench.child.output.digests;

import gpubench.child.kernel.CheckKernels;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.WarpOrder;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.random.RandomGenerator;

/** Keeps random warps of the timed batches, for the CPU reference to recompute. */
final class ReferenceSpotCheck extends DigestSpotCheck {
  private static final int WARPS_PER_INTERIM_READ = 4;
  // A step of this many launches keeps enough warps for its whole sample.
  private static final int LAUNCHES_FOR_A_SAMPLE = 3;
  private static final int LEAST_SLOTS = 16;

  /**
   * The first {@code warps} of a launch in a random order, which lie in the buffer from the warp
   * {@code at} on. {@code warpsRead} of them have been handed out.
   */
  private record KeptWarps(Job job, WarpOrder order, int at, int warps, int warpsRead) {}

  private final int warp;
  private final int warpBytes;
  private final int warpsPerRead;
  private final int slots;
  private final int warpsPerSlot;
  private final RandomGenerator random;
  private final CheckKernels checks;
  private final Device.Buffer buffer;
  // The latest launch comes first. A launch that has given a warp goes to the end.
  private final Deque<KeptWarps> kept = new ArrayDeque<>();
  private long launches;
  private boolean wasRead;

  ReferenceSpotCheck(DigestOutput output, int batch, SampleSize size) {
    super(output, batch);
    warp = kernel.warp();
    warpBytes = (int) output.bytesOf(warp);
    warpsPerRead = LaunchSize.SMALLEST / warp;
    int wanted = size.hashes() / warp;
    warpsPerSlot =
        Math.min(Math.max(Math.ceilDiv(wanted, LAUNCHES_FOR_A_SAMPLE), warpsPerRead), batch / warp);
    slots = Math.max(LEAST_SLOTS, wanted / warpsPerSlot);
    random = kernel.openDevice.random;
    checks = kernel.openDevice.checks();
    long bytes = ((long) slots * warpsPerSlot + warpsPerRead) * warpBytes;
    buffer = kernel.openDevice.allocate("sample buffer", bytes);
    // A driver may generate the code at a kernel's first launch, which must not be a timed one.
    checks.keepWarps(buffer, 0, buffer, warpBytes, WarpOrder.of(1, random), 0).awaitNanos();
  }

  /**
   * Uses reservoir sampling, so every launch so far is equally likely to hold a slot. The latest
   * launch always gets at least a small extra slot, since a fault that starts late shows there.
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
    return checks.keepWarps(buffer, at, digests(), warpBytes, order, warps);
  }

  @Override
  Evidence readSample(boolean isFinal) {
    Reference reference = kernel.loaded.reference().orElseThrow();
    // A slow reference gets at most a second's work, which may be only part of a warp.
    int perSecond = reference.hashesPerSecond(output.sizeMib());
    int hashes = Math.min(warp, perSecond);
    int wanted =
        Math.min(perSecond / hashes, isFinal || !wasRead ? warpsPerRead : WARPS_PER_INTERIM_READ);
    wasRead = true;
    List<Vectors.Warp> sample = new ArrayList<>();
    while (sample.size() < wanted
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
