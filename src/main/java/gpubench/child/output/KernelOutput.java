package gpubench.child.output;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.digests.DigestOutput;
import gpubench.child.output.digests.HitSelector;
import gpubench.child.output.found.FoundList;
import gpubench.child.output.found.FoundListOutput;
import gpubench.child.task.NonceRange;
import gpubench.child.task.SampleSize;
import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.ResultLayout;
import gpubench.results.GateResult;
import gpubench.system.error.WrongResultsException;
import java.util.List;
import java.util.Optional;

/**
 * What a hash kernel reports at one size, and every check and search that depends on how it
 * reports.
 *
 * <p>There are two kinds. A kernel that writes <em>digests</em> gives the hash of every nonce. A
 * kernel with a <em>found list</em> takes a target, and lists only the nonces whose hashes are at
 * most that target. Such a nonce is a <em>hit</em>. Callers ask this interface, and never need to
 * know the kind:
 *
 * <pre>{@code
 * KernelOutput output = KernelOutput.of(kernel, 1024);
 * boolean passes = output.checkVectors(vectors, batch).result().ok();
 * List<String> firstTen = output.hashes(header, 0, 10);
 * }</pre>
 */
public interface KernelOutput {
  /**
   * The part of the gate's result that comes from the vectors.
   *
   * @param lacksLowVectors whether the check failed only because no known hash is low enough for
   *     the kernel to show it, which says nothing against the kernel
   */
  record VectorResult(GateResult result, boolean lacksLowVectors) {}

  /** Which of a warp's known hashes the kernel got wrong, and a description of the first. */
  record WarpResult(List<Integer> wrongPlaces, Optional<String> firstDifference) {}

  /** How long a new kernel took to give its first hash, and what was wrong with it, if anything. */
  record FirstHash(double millis, Optional<String> fault) {}

  static KernelOutput of(HashKernel kernel, int sizeMib) {
    return switch (kernel.loaded.recipe.result()) {
      case ResultLayout.Digest layout -> new DigestOutput(kernel, layout, sizeMib);
      case ResultLayout.Found layout -> new FoundListOutput(new FoundList(kernel, layout, sizeMib));
    };
  }

  HashKernel kernel();

  int sizeMib();

  /** Checks the kernel against known hashes for the gate, in launches of up to one batch. */
  default VectorResult checkVectors(List<Vectors.Warp> warps, int batch) {
    return new VectorResult(new VectorCheck(this, warps).aloneAndInBatches(batch), false);
  }

  /**
   * Runs a job that contains the known warp, and compares the two. Unless {@code everyHash} is set,
   * an output for which each hash costs launches of its own may compare just one.
   */
  WarpResult compare(Job job, Vectors.Warp known, boolean everyHash);

  /** Runs one batch of new nonces, and describes any sign that the kernel skips some. */
  Optional<String> findSkippedNonces(int batch);

  /** Says why the gate can compare only the leading bytes of a longer known answer. */
  String whyOnlyLeadingBytes();

  /** Warms the device up with one batch, and returns the check that the timed batches run under. */
  SpotCheck startSpotCheck(int batch, SampleSize size);

  /** Returns the hashes of consecutive nonces as hex, as far as the kernel reveals them. */
  List<String> hashes(String header, long firstNonce, int count);

  /** Times the kernel's first launch, on a job that contains the known warp, and checks it. */
  FirstHash timeFirstHash(Job job, Vectors.Warp known);

  /**
   * Starts to search the beginning of a worker's range. The search may queue several launches at
   * once, unless another thread is waiting for the device.
   */
  RangeSearch search(NonceRange range, HitSelector selector, boolean deviceIsShared);

  /** Fails unless searches pick the right hits from the vectors. Another may be running. */
  default void checkSearch(HitSelector selector) {}

  /** Does the allocating and code generation that would otherwise slow the first search. */
  default void warmUpSearch(HitSelector selector) {}

  /** Returns the error for a kernel that has passed the gate, and later gives a wrong result. */
  default WrongResultsException spotCheckFailure(String difference) {
    Pack pack = kernel().pack();
    String code =
        pack.spec().commands().containsKey(PackSpec.REFERENCE)
            ? "the kernel or its reference"
            : "the kernel";
    String suspect =
        sizeMib() == pack.sizeMib()
            ? ", so suspect an edit to " + code
            : " at " + pack.sizeMib() + " MiB, so suspect how " + code + " handles this size";
    return new WrongResultsException(
        "spot check: FAIL for %s%s (%s). It passed the vectors%s, or %s.",
        kernel().title(),
        sizeMib() == 0 ? "" : " at " + sizeMib() + " MiB",
        difference,
        suspect,
        kernel().openDevice.isCpu()
            ? "the OpenCL runtime's compiler"
            : "the card's memory and clocks");
  }

  /** Throws {@link #spotCheckFailure} if there is a difference. */
  default void failOn(Optional<String> difference) {
    if (difference.isPresent()) {
      throw spotCheckFailure(difference.get());
    }
  }
}
