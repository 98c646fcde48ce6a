package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LaunchSize;
import gpubench.device.Device;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import gpubench.system.Progress;
import java.util.ArrayList;
import java.util.List;

/** Gives the hashes of consecutive nonces, as the kernel computes them. No gate comes first. */
public record HashNonces(
    PackHandle pack, Role role, int datasetMib, String header, long firstNonce, int count)
    implements Task<List<String>> {

  @Override
  public List<String> run(DeviceContext context) {
    HashKernel kernel = context.loaded(pack).kernel(role);
    if (!kernel.loaded.recipe().result().writesHashes()) {
      return new SearchHashes(pack, role, datasetMib, header, firstNonce, count).run(context);
    }
    int skipped = (int) (firstNonce & (kernel.warp() - 1));
    List<String> hashes = new ArrayList<>();
    LaunchSize.inSlices(
        (long) Math.ceilDiv(skipped + count, kernel.warp()) * kernel.warp(),
        largestLaunch(kernel),
        kernel.wholeGroups(1),
        (first, slice) -> {
          context.progress.working(Progress.Activity.of("hashing"));
          long nanos = 0;
          // The very last warp of nonces takes a launch of its own.
          while (hashes.size() < first + slice) {
            long start = firstNonce - skipped + hashes.size();
            int wanted = (int) (first + slice - hashes.size());
            Job job = kernel.jobAround(header, start, 0, kernel.wholeGroups(wanted));
            Device.Buffer out =
                context.device().poisonedOutput((long) job.count() * kernel.digest().stride());
            nanos += kernel.launch(datasetMib, job).awaitNanos();
            hashes.addAll(
                kernel.read(
                    out, job.placeOf(start), Math.min(wanted, job.count() - job.placeOf(start))));
          }
          return nanos;
        });
    return hashes.subList(skipped, skipped + count);
  }

  private int largestLaunch(HashKernel kernel) {
    // Finding a batch would take longer than a few slow hashes.
    if (kernel.inFlight.filter(rounds -> count <= rounds.atOnce(datasetMib)).isPresent()) {
      return count;
    }
    return kernel.loaded.recipe().buffers().stream().anyMatch(Storage::followsTheBatch)
            || kernel.digest().placement() != null
        ? kernel.batchSize(datasetMib)
        : kernel.batches.allowed(LaunchSize.LARGEST);
  }
}
