package gpubench.child.output.digests;

import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.RecentLaunches;
import gpubench.child.output.VectorCheck;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import java.util.List;
import java.util.Optional;

/** Checks the digests of a pack with no reference, by placing a warp of vectors in every batch. */
final class VectorSpotCheck extends DigestSpotCheck {
  private final List<Vectors.Warp> warps;
  private final long warpBytes;
  private final RecentLaunches<Vectors.Warp> launches;
  private final Device.Buffer poison;
  private Vectors.Warp covered;

  VectorSpotCheck(DigestOutput output, int batch) {
    super(output, batch);
    List<Vectors.Warp> vectors = kernel.vectorsAt(output.sizeMib());
    // Changing the header may have to wait for the queue, so a timed step keeps to one header.
    String header = kernel.openDevice.pickAtRandom(vectors).header();
    warps = vectors.stream().filter(warp -> warp.header().equals(header)).toList();
    covered = warps.getFirst();
    warpBytes = output.bytesOf(Reference.WARP);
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
    List<RecentLaunches.Slot<Vectors.Warp>> unread = launches.takeUnread();
    Optional<String> difference = firstDifference(unread, isFinal);
    int hashes = unread.stream().mapToInt(slot -> slot.launch().hashes().size()).sum();
    return new Evidence(hashes, () -> difference);
  }

  private Optional<String> firstDifference(
      List<RecentLaunches.Slot<Vectors.Warp>> unread, boolean isFinal) {
    for (RecentLaunches.Slot<Vectors.Warp> slot : unread) {
      Vectors.Warp known = slot.launch();
      int place = (int) (slot.offset() / output.layout().stride());
      Optional<String> difference =
          known.firstDifference(output.read(launches.buffer, place, known));
      if (difference.isPresent()) {
        return difference;
      }
    }
    // The timed batches may have covered only some of the vectors.
    return isFinal && !unread.isEmpty()
        ? VectorCheck.firstWrongAtUngatedSize(output)
        : Optional.empty();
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
