package gpubench.child.gate;

import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Shows that a user's kernel hashes a whole launch, which vectors with low nonces cannot. */
final class WholeBatch {
  private static final int RANDOM_WARPS = 6;

  private WholeBatch() {}

  static Optional<String> difference(HashKernel kernel, int datasetMib, int batch) {
    Job job = kernel.newJob(batch);
    return kernel.loaded.recipe().result() instanceof ResultLayout.Found found
        ? new FoundList(kernel, found, datasetMib).skippedNonces(job)
        : digestsDifference(kernel, datasetMib, job);
  }

  // Hashes from all over the batch must be those that the same nonces get at the start of a launch,
  // where the vectors have proved them.
  private static Optional<String> digestsDifference(HashKernel kernel, int datasetMib, Job job) {
    OpenDevice openDevice = kernel.loaded.openDevice();
    Device.Buffer out = openDevice.poisonedOutput((long) job.count() * kernel.digest().stride());
    kernel.launch(datasetMib, job).awaitNanos();
    int warps = job.count() / Reference.WARP;
    List<Vectors.Warp> inBatch =
        IntStream.concat(IntStream.of(warps - 1), openDevice.random().ints(RANDOM_WARPS, 0, warps))
            .map(warp -> warp * Reference.WARP)
            .mapToObj(
                place ->
                    new Vectors.Warp(
                        job.header(),
                        datasetMib,
                        job.firstNonce() + place,
                        kernel.read(out, place, Reference.WARP)))
            .toList();
    // Another poison, so that a digest which neither launch writes differs too.
    out.fill(~OpenDevice.POISON);
    for (Vectors.Warp warp : inBatch) {
      Job alone = kernel.jobAround(job.header(), warp.nonce(), 0, kernel.wholeGroups(1));
      kernel.launch(datasetMib, alone).awaitNanos();
      Optional<String> difference =
          new Vectors.Warp(
                  job.header(),
                  datasetMib,
                  warp.nonce(),
                  kernel.read(out, alone.placeOf(warp.nonce()), Reference.WARP))
              .firstDifference(warp.hashes());
      if (difference.isPresent()) {
        return Optional.of(
            String.format(
                "%s at %s of %s; check nonces_per_thread",
                difference.get(), job.placeOf(warp.nonce()), job.count()));
      }
    }
    return Optional.empty();
  }
}
