package gpubench.child.timing;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WarpOrder;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.random.RandomGenerator;

/** Keeps random warps of the launches, for the CPU reference to recompute as many as it can. */
final class WarpSpotCheck implements SpotCheck {
  private static final int WARPS_PER_INTERIM_READ = 4;
  // A step of this many launches keeps enough for its whole sample.
  private static final int LAUNCHES_FOR_A_SAMPLE = 3;
  private static final int LEAST_SLOTS = 16;

  /** What is kept of one launch. {@code at} is its first warp's place in the buffer. */
  private static final class Kept {
    final Job job;
    final WarpOrder order;
    final int at;
    final int warps;
    int warpsRead;

    Kept(Job job, WarpOrder order, int at, int warps) {
      this.job = job;
      this.order = order;
      this.at = at;
      this.warps = warps;
    }
  }

  private final HashKernel kernel;
  private final int datasetMib;
  private final int batch;
  private final int warp;
  private final int warpBytes;
  private final int warpsPerRead;
  private final int slots;
  private final int warpsPerSlot;
  private final RandomGenerator random;
  private final Device.Buffer buffer;
  // The latest launch is first, and one that has given a warp goes to the end.
  private final Deque<Kept> kept = new ArrayDeque<>();
  private long launches;
  private boolean wasRead;

  WarpSpotCheck(HashKernel kernel, int datasetMib, int batch, SampleSize size) {
    this.kernel = kernel;
    this.datasetMib = datasetMib;
    this.batch = batch;
    warp = kernel.warp();
    warpBytes = warp * kernel.digest().stride();
    warpsPerRead = LaunchSize.SMALLEST / warp;
    int wanted = size.hashes() / warp;
    warpsPerSlot =
        Math.min(Math.max(Math.ceilDiv(wanted, LAUNCHES_FOR_A_SAMPLE), warpsPerRead), batch / warp);
    slots = Math.max(LEAST_SLOTS, wanted / warpsPerSlot);
    OpenDevice openDevice = kernel.loaded.openDevice();
    random = openDevice.random();
    buffer =
        openDevice.allocate(
            "sample buffer", ((long) slots * warpsPerSlot + warpsPerRead) * warpBytes);
    // A driver may generate the code at a kernel's first launch, which must not be a timed one.
    openDevice
        .checks()
        .keepWarps(buffer, 0, buffer, warpBytes, WarpOrder.of(1, random), 0)
        .awaitNanos();
  }

  @Override
  public Job nextJob() {
    return kernel.newJob(batch);
  }

  /**
   * Every launch so far is as likely as any other to hold a slot. The latest has a small one for
   * sure, since a fault that sets in late shows there.
   */
  @Override
  public Device.Launch offer(Job job) {
    int slot = (int) Math.min(slots, launches < slots ? launches : random.nextLong(launches + 1));
    launches++;
    Kept latest =
        new Kept(
            job,
            WarpOrder.of(batch / warp, random),
            slot * warpsPerSlot,
            slot < slots ? warpsPerSlot : Math.min(warpsPerSlot, warpsPerRead));
    kept.removeIf(other -> other.at == latest.at);
    kept.addFirst(latest);
    return kernel
        .loaded
        .openDevice()
        .checks()
        .keepWarps(buffer, latest.at, kernel.output(batch), warpBytes, latest.order, latest.warps);
  }

  @Override
  public Evidence read(boolean isFinal) {
    Reference reference = kernel.loaded.reference().orElseThrow();
    // A slow reference gets no more than a second's work, which may be part of a warp.
    int hashes = Math.min(warp, reference.hashesPerSecond(datasetMib));
    int wanted =
        Math.min(
            reference.hashesPerSecond(datasetMib) / hashes,
            isFinal || !wasRead ? warpsPerRead : WARPS_PER_INTERIM_READ);
    wasRead = true;
    List<Vectors.Warp> warps = new ArrayList<>();
    while (warps.size() < wanted && !kept.isEmpty()) {
      Kept launch = kept.removeFirst();
      int place = launch.warpsRead++;
      int from = random.nextInt(warp - hashes + 1);
      warps.add(
          new Vectors.Warp(
              launch.job.header(),
              datasetMib,
              launch.job.firstNonce() + (long) launch.order.warp(place) * warp + from,
              kernel.read(buffer, (launch.at + place) * warp, warp).subList(from, from + hashes)));
      if (launch.warpsRead < launch.warps) {
        kept.addLast(launch);
      }
    }
    return new Evidence(
        warps.size() * hashes, () -> new Vectors("", warps).firstDifference(reference));
  }

  @Override
  public void close() {
    buffer.close();
  }
}
