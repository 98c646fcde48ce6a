package gpubench.child.output;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.digests.DigestOutput;
import gpubench.child.output.digests.HitSelector;
import gpubench.child.output.found.FoundListOutput;
import gpubench.child.task.NonceRange;
import gpubench.child.task.SampleSize;
import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.ResultLayout;
import gpubench.results.GateResult;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.LongPredicate;

/**
 * Reads, checks and searches the results of one hash kernel at one dataset size.
 *
 * <p>There are two kinds. A kernel that writes <em>digests</em> gives the hash of every nonce. A
 * kernel with a <em>found list</em> takes a target, and lists only the nonces whose hashes are at
 * most that target. Such a nonce is a <em>hit</em>. Callers ask this interface, and never need to
 * know the kind:
 *
 * <pre>{@code
 * KernelOutput output = KernelOutput.of(kernel, 1024);
 * boolean passes = output.checkVectors(vectors, () -> batch).result().ok();
 * List<String> firstTen = output.hashes(header, 0, 10);
 * }</pre>
 */
public interface KernelOutput {
  /** Each launch of a whole batch takes a fifth of a second, so the gate makes only this many. */
  int MOST_GATED_BATCHES = 12;

  /**
   * The part of the gate's result that comes from the vectors.
   *
   * @param lacksLowVectors whether the check failed only because no known hash is low enough for
   *     the kernel to show it, which says nothing against the kernel
   */
  record VectorResult(GateResult result, boolean lacksLowVectors) {}

  /** Which of a warp's known hashes the kernel got wrong, and a description of the first. */
  record WarpResult(List<Integer> wrongPlaces, Optional<String> firstDifference) {}

  /**
   * The nonces of a job whose hashes meet a target.
   *
   * @param count how many there are, by the kernel's own count if it keeps one
   * @param listed those that the kernel has shown
   * @param surelyMisses whether the kernel has shown that a nonce does not meet the target
   */
  record Listing(long count, Set<Long> listed, LongPredicate surelyMisses) {}

  /** How long a new kernel took to give its first hash, and what was wrong with it, if anything. */
  record FirstHash(double millis, Optional<String> fault) {}

  static KernelOutput of(HashKernel kernel, int sizeMib) {
    return switch (kernel.loaded.recipe.result()) {
      case ResultLayout.Digest layout -> new DigestOutput(kernel, layout, sizeMib);
      case ResultLayout.Found layout -> new FoundListOutput(kernel, layout, sizeMib);
    };
  }

  HashKernel kernel();

  int sizeMib();

  /**
   * Checks the kernel against known hashes for the gate. Each warp is hashed in a launch of its
   * own, and at the start, middle or end of a full batch. The small launches come first. A user's
   * kernel that fails them gets no full batch, which could take long or overrun a buffer.
   */
  default VectorResult checkVectors(List<Vectors.Warp> warps, IntSupplier batchSize) {
    boolean isAUsers = !kernel().loaded.recipe.guarantees(Guarantee.KNOWN_ARGUMENTS);
    if (isAUsers) {
      prepareSmallLaunches();
    } else {
      // Sizing the batch builds the tables and the output.
      var _ = batchSize.getAsInt();
    }
    List<Set<Integer>> wrong = warps.stream().<Set<Integer>>map(_ -> new HashSet<>()).toList();
    List<GateResult.Check> checks = new ArrayList<>();
    for (int index = 0; index < warps.size(); index++) {
      Vectors.Warp warp = warps.get(index);
      String name = "verify warp " + index + " (standalone)";
      kernel()
          .openDevice
          .working("checking the vectors, warp " + (index + 1) + " of " + warps.size());
      checks.add(verify(name, jobAlone(warp), warp, true, wrong.get(index)));
    }
    Map<String, String> notChecked = Map.of();
    if (isAUsers && !checks.stream().allMatch(GateResult.Check::ok)) {
      notChecked = Map.of("whole batch", "the kernel has failed in smaller launches");
    } else {
      checks.addAll(checkInBatches(warps, batchSize.getAsInt(), wrong));
    }
    int total = countHashes(warps);
    int passed = total - wrong.stream().mapToInt(Set::size).sum();
    return new VectorResult(new GateResult(passed, total, checks, notChecked), false);
  }

  /** Readies a user's kernel for launches of one group, before any batch has been sized. */
  default void prepareSmallLaunches() {}

  /** Adds the places of any wrong hashes to each warp's set. */
  private List<GateResult.Check> checkInBatches(
      List<Vectors.Warp> warps, int batch, List<Set<Integer>> wrong) {
    List<GateResult.Check> checks = new ArrayList<>();
    for (int index = 0; index < warps.size(); index++) {
      Vectors.Warp warp = warps.get(index);
      int span = warp.span(kernel().warp());
      int count = Math.max(batch, span);
      int[] places = {0, Math.min((count / 2) & -kernel().warp(), count - span), count - span};
      // With fewer than three warps, the last one also takes the places that remain.
      int lastTurn = index == warps.size() - 1 ? Math.max(index, places.length - 1) : index;
      for (int turn = index; turn <= lastTurn && turn < MOST_GATED_BATCHES; turn++) {
        int place = places[turn % places.length];
        Job job = kernel().jobAround(warp.header(), warp.start(), place, count);
        kernel().openDevice.working("checking the vectors in a whole batch, launch " + (turn + 1));
        checks.add(
            verify("verify warp " + index + " (in batch)", job, warp, false, wrong.get(index)));
      }
    }
    // Vectors with low nonces cannot lie late in a batch, so a user's kernel needs one more check.
    if (!kernel().loaded.recipe.guarantees(Guarantee.STOPS_AT_COUNT)) {
      checks.add(GateResult.Check.of("whole batch", findSkippedNonces(batch), batch + " nonces"));
    }
    return checks;
  }

  /**
   * Hashes the pack's vectors at a size that was timed but not gated, and describes the first wrong
   * one. It does nothing at the pack's own size, which the gate has covered.
   */
  default Optional<String> firstWrongAtUngatedSize() {
    Optional<String> difference = Optional.empty();
    if (sizeMib() != kernel().pack().sizeMib()) {
      for (Vectors.Warp warp : kernel().vectorsAt(sizeMib())) {
        kernel().openDevice.working("checking the vectors");
        difference = difference.or(() -> compare(jobAlone(warp), warp, true).firstDifference());
      }
    }
    return difference;
  }

  static int countHashes(List<Vectors.Warp> warps) {
    return warps.stream().mapToInt(warp -> warp.hashes().size()).sum();
  }

  /**
   * Runs a job that contains the known warp, and compares the two. Unless {@code everyHash} is set,
   * an output for which each hash costs launches of its own may compare just one.
   */
  WarpResult compare(Job job, Vectors.Warp known, boolean everyHash);

  /** Runs one batch of new nonces, and describes any sign that the kernel skips some. */
  Optional<String> findSkippedNonces(int batch);

  /** Returns a target at which a launch of that size has some hits, or 0 if it needs no target. */
  default BigInteger easyTarget(int count) {
    return BigInteger.ZERO;
  }

  /** Says why the gate can compare only the leading bytes of a longer known answer. */
  String whyOnlyLeadingBytes();

  /** Warms the device up with one batch, and returns the check that the timed batches run under. */
  SpotCheck startSpotCheck(int batch, SampleSize size);

  /** Returns the hashes of consecutive nonces as hex, as far as the kernel reveals them. */
  List<String> hashes(String header, long firstNonce, int count);

  /**
   * Runs the job with a target, in hex, that is at least as long as {@link ResultLayout#hashBytes}.
   */
  Listing hitsOf(Job job, String target);

  /** Times the kernel's first launch, on a job that contains the known warp, and checks it. */
  FirstHash timeFirstHash(Job job, Vectors.Warp known);

  /**
   * Starts to search the beginning of a worker's range. The search may queue several launches at
   * once, unless another thread is waiting for the device.
   */
  RangeSearch search(NonceRange range, HitSelector selector, boolean deviceIsShared);

  /** Fails unless searches pick the right hits from the vectors. Another may be running. */
  default void checkSearch() {}

  /** Does the allocating and code generation that would otherwise slow the first search. */
  default void warmUpSearch(HitSelector selector) {}

  /** Returns the error for a kernel that has passed the gate, and later gives a wrong result. */
  default WrongResultsException spotCheckFailure(String difference) {
    Pack pack = kernel().pack();
    boolean hasProgram = pack.spec().commands().containsKey(PackSpec.REFERENCE);
    String code = hasProgram ? "the kernel or its reference" : "the kernel";
    String suspect =
        sizeMib() == pack.sizeMib()
            ? ", so suspect an edit to " + code
            : " at " + pack.sizeMib() + " MiB, so suspect how " + code + " handles this size";
    boolean cpu = kernel().openDevice.isCpu();
    String device = cpu ? "the OpenCL runtime's compiler" : "the card's memory and clocks";
    String size = sizeMib() == 0 ? "" : " at " + sizeMib() + " MiB";
    return new WrongResultsException(
        "spot check: FAIL for %s%s (%s). It passed the vectors%s, or %s.",
        kernel().title(), size, difference, suspect, device);
  }

  /** Throws {@link #spotCheckFailure} if there is a difference. */
  default void failOn(Optional<String> difference) {
    if (difference.isPresent()) {
      throw spotCheckFailure(difference.get());
    }
  }

  /** Returns the smallest job that has the warp. */
  default Job jobAlone(Vectors.Warp warp) {
    int count = kernel().wholeGroups(warp.span(kernel().warp()));
    return kernel().jobAround(warp.header(), warp.start(), 0, count);
  }

  /** Returns the gate's line for one comparison, and adds the places of any wrong hashes. */
  private GateResult.Check verify(
      String name, Job job, Vectors.Warp warp, boolean everyHash, Set<Integer> wrongPlaces) {
    WarpResult result = compare(job, warp, everyHash);
    wrongPlaces.addAll(result.wrongPlaces());
    String where = Text.hex(warp.nonce()) + " at " + job.placeOf(warp.nonce());
    return GateResult.Check.of(
        name, result.firstDifference(), "nonce " + where + " of " + job.count());
  }
}
