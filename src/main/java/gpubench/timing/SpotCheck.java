package gpubench.timing;

import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.pack.Vectors;
import gpubench.recipe.Result;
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
  static SpotCheck of(HashKernel kernel, int datasetMib, int batch) {
    Optional<Reference> reference = kernel.loaded.reference();
    List<Vectors.Warp> vectors = kernel.loaded.vectors().at(datasetMib);
    if (reference.isEmpty() && vectors.isEmpty()) {
      return new Blind(kernel, batch);
    }
    return switch (kernel.loaded.recipe().result()) {
      case Result.Found found -> new HitSpotCheck(new FoundList(kernel, found, datasetMib), batch);
      case Result.Digest _ ->
          reference.isPresent()
              ? new WarpSpotCheck(kernel, datasetMib, batch)
              : new VectorSpotCheck(kernel, vectors, batch);
    };
  }

  /** Called just before each launch. */
  Job nextJob();

  /** Called once the job is queued. */
  void offer(Job job);

  /** Lets the sample take from the last launch, whose results are still in place. */
  default void offerLast(Job job) {}

  /** Waits for the device. An interim read may check less, to spare a CPU that is being timed. */
  Evidence read(boolean isFinal);

  /** Why the sample cannot judge the launches at all. */
  default Optional<String> unverified() {
    return Optional.empty();
  }

  /** Why sampling may have changed the rate. */
  default Optional<String> caveat() {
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
    public void offer(Job job) {}

    @Override
    public Evidence read(boolean isFinal) {
      return new Evidence(0, Optional::empty);
    }

    @Override
    public Optional<String> unverified() {
      return Optional.of("the pack has no reference, and no vectors at this size");
    }

    @Override
    public void close() {}
  }
}
