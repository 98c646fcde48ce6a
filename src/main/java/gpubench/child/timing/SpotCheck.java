package gpubench.child.timing;

import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Chooses what the timed launches hash, and keeps enough of their results to judge them by. It
 * keeps them on the device, in the same queue, so that the device does not wait.
 */
interface SpotCheck extends AutoCloseable {
  /** What was read back: how many hashes are new in it, and a check that needs no device. */
  record Evidence(int newHashes, Supplier<Optional<String>> difference) {}

  /** The strongest that the pack allows at that size. */
  static SpotCheck of(
      HashKernel kernel, int datasetMib, int batch, long launchNanos, SampleSize size) {
    Optional<Reference> reference = kernel.loaded.reference();
    List<Vectors.Warp> vectors = kernel.loaded.vectors().at(datasetMib);
    if (kernel.loaded.recipe().result() instanceof ResultLayout.Found found) {
      return new HitSpotCheck(new FoundList(kernel, found, datasetMib), batch, launchNanos, size);
    }
    if (reference.isPresent()) {
      return new WarpSpotCheck(kernel, datasetMib, batch, size);
    }
    return vectors.isEmpty()
        ? new Blind(kernel, batch)
        : new VectorSpotCheck(kernel, vectors, batch);
  }

  /** Called just before each launch. */
  Job nextJob();

  /** Called once the job is queued. Returns any kernel that it has queued behind the job. */
  Device.Launch offer(Job job);

  /**
   * Waits for the device, and gives a little that no earlier call gave. An interim read may give
   * less, to spare a CPU that is being timed.
   */
  Evidence read(boolean isFinal);

  /** Says why the launches so far cannot count as checked, if so. */
  default Optional<String> gap() {
    return Optional.empty();
  }

  @Override
  void close();

  /** For a size at which nothing is known of the hash. */
  record Blind(HashKernel kernel, int batch) implements SpotCheck {
    @Override
    public Job nextJob() {
      return kernel.newJob(batch);
    }

    @Override
    public Device.Launch offer(Job job) {
      return Device.Launch.NONE;
    }

    @Override
    public Evidence read(boolean isFinal) {
      return new Evidence(0, Optional::empty);
    }

    @Override
    public void close() {}
  }
}
