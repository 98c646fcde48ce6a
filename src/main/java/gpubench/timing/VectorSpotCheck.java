package gpubench.timing;

import gpubench.device.Device;
import gpubench.hash.Reference;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.OpenDevice;
import gpubench.pack.Vectors;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** For digests with no reference: every timed launch covers one warp of the vectors. */
final class VectorSpotCheck implements SpotCheck {
  private final HashKernel kernel;
  private final List<Vectors.Warp> warps;
  private final long warpBytes;
  private final RecentLaunches launches;
  private final Device.Buffer poison;

  VectorSpotCheck(HashKernel kernel, List<Vectors.Warp> vectors, int batch) {
    this.kernel = kernel;
    OpenDevice openDevice = kernel.loaded.openDevice();
    // A change of header may wait for the queue, so a timed step keeps to one.
    String header = vectors.get(openDevice.random().nextInt(vectors.size())).header();
    warps = vectors.stream().filter(warp -> warp.header().equals(header)).toList();
    warpBytes = (long) Reference.WARP * kernel.digest().stride();
    launches = new RecentLaunches(kernel, batch, warpBytes);
    poison = openDevice.allocate("sample buffer", warpBytes);
    poison.fill(OpenDevice.POISON);
  }

  @Override
  public Job nextJob() {
    RecentLaunches.Launch launch =
        launches.next(
            warps.get(kernel.loaded.openDevice().random().nextInt(warps.size())), BigInteger.ZERO);
    // An earlier launch may have left the right answer in that very place.
    poison.copyTo(0, kernel.output(launch.job().count()), offsetOfKnown(launch), warpBytes);
    return launch.job();
  }

  @Override
  public void offer(Job job) {
    kernel
        .output(job.count())
        .copyTo(
            offsetOfKnown(launches.last()), launches.buffer(), launches.last().offset(), warpBytes);
  }

  @Override
  public Evidence read(boolean isFinal) {
    List<RecentLaunches.Launch> unread = launches.takeUnread();
    Optional<String> difference =
        unread.stream().flatMap(launch -> difference(launch).stream()).findFirst();
    return new Evidence(
        unread.stream().mapToInt(launch -> launch.known().hashes().size()).sum(), () -> difference);
  }

  @Override
  public void close() {
    launches.close();
    poison.close();
  }

  private Optional<String> difference(RecentLaunches.Launch launch) {
    Vectors.Warp known = launch.known();
    List<String> warp =
        kernel.read(
            launches.buffer(), (int) (launch.offset() / kernel.digest().stride()), Reference.WARP);
    return known.firstDifference(
        warp.subList((int) (known.nonce() - known.start()), Reference.WARP));
  }

  private long offsetOfKnown(RecentLaunches.Launch launch) {
    return (long) launch.job().placeOf(launch.known().start()) * kernel.digest().stride();
  }
}
