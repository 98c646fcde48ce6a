package gpubench.child.timing;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** For digests with no reference: every timed launch covers one warp of the vectors. */
final class VectorSpotCheck implements SpotCheck {
  private final HashKernel kernel;
  private final List<Vectors.Warp> warps;
  private final long warpBytes;
  private final int batch;
  private final RecentLaunches<Vectors.Warp> launches;
  private final Device.Buffer poison;
  private Vectors.Warp covered;

  VectorSpotCheck(HashKernel kernel, List<Vectors.Warp> vectors, int batch) {
    this.kernel = kernel;
    OpenDevice openDevice = kernel.loaded.openDevice();
    // A change of header may wait for the queue, so a timed step keeps to one.
    String header = vectors.get(openDevice.random().nextInt(vectors.size())).header();
    warps = vectors.stream().filter(warp -> warp.header().equals(header)).toList();
    warpBytes = (long) Reference.WARP * kernel.digest().stride();
    this.batch = batch;
    covered = warps.getFirst();
    launches = new RecentLaunches<>(openDevice, warpBytes);
    poison = openDevice.allocate("sample buffer", warpBytes);
    poison.fill(OpenDevice.POISON);
  }

  @Override
  public Job nextJob() {
    RandomGenerator random = kernel.loaded.openDevice().random();
    covered = warps.get(random.nextInt(warps.size()));
    int place = random.nextInt(batch / Reference.WARP) * Reference.WARP;
    Job job = kernel.jobAround(covered.header(), covered.start(), place, batch);
    // An earlier launch may have left the right answer in that very place.
    poison.copyTo(0, kernel.output(batch), offsetOfCovered(job), warpBytes);
    return job;
  }

  @Override
  public Device.Launch offer(Job job) {
    kernel
        .output(batch)
        .copyTo(offsetOfCovered(job), launches.buffer(), launches.add(covered), warpBytes);
    return Device.Launch.NONE;
  }

  @Override
  public Evidence read(boolean isFinal) {
    List<RecentLaunches.Slot<Vectors.Warp>> unread = launches.takeUnread();
    Optional<String> difference =
        unread.stream()
            .flatMap(slot -> difference(slot).stream())
            .findFirst()
            .or(() -> isFinal && !unread.isEmpty() ? anyWrongVector() : Optional.empty());
    return new Evidence(
        unread.stream().mapToInt(slot -> slot.launch().hashes().size()).sum(), () -> difference);
  }

  @Override
  public void close() {
    launches.close();
    poison.close();
  }

  /** The timed launches cover only some of the vectors. */
  private Optional<String> anyWrongVector() {
    return Gate.firstWrongVectorAt(kernel, covered.datasetMib());
  }

  private Optional<String> difference(RecentLaunches.Slot<Vectors.Warp> slot) {
    Vectors.Warp known = slot.launch();
    List<String> warp =
        kernel.read(
            launches.buffer(), (int) (slot.offset() / kernel.digest().stride()), Reference.WARP);
    return known.firstDifference(
        warp.subList((int) (known.nonce() - known.start()), Reference.WARP));
  }

  private long offsetOfCovered(Job job) {
    return (long) job.placeOf(covered.start()) * kernel.digest().stride();
  }
}
