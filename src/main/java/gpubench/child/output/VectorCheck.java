package gpubench.child.output;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.results.GateResult;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs a kernel on warps of known hashes, and records a line of the gate for each comparison. */
public final class VectorCheck {
  // Each launch of a whole batch takes a fifth of a second, so only this many are made.
  private static final int MOST_BATCHES = 12;

  private final KernelOutput output;
  private final HashKernel kernel;
  private final List<Vectors.Warp> warps;
  private final List<GateResult.Check> checks = new ArrayList<>();
  private final Set<Integer> wrongVectors = new HashSet<>();

  VectorCheck(KernelOutput output, List<Vectors.Warp> warps) {
    this.output = output;
    this.warps = warps;
    kernel = output.kernel();
  }

  public static int countHashes(List<Vectors.Warp> warps) {
    return warps.stream().mapToInt(warp -> warp.hashes().size()).sum();
  }

  /**
   * Hashes the pack's vectors at a size that was timed but not gated, and describes the first wrong
   * one. It does nothing at the pack's own size, which the gate has covered.
   */
  public static Optional<String> firstWrongAtUngatedSize(KernelOutput output) {
    if (output.sizeMib() == output.kernel().pack().sizeMib()) {
      return Optional.empty();
    }
    VectorCheck check = new VectorCheck(output, output.kernel().vectorsAt(output.sizeMib()));
    for (int index = 0; index < check.warps.size(); index++) {
      check.compareAlone(index);
    }
    return check.checks.stream()
        .filter(line -> !line.ok())
        .map(GateResult.Check::detail)
        .findFirst();
  }

  /** Hashes each warp in a launch of its own, and at the start, middle or end of a full batch. */
  GateResult aloneAndInBatches(int batch) {
    for (int index = 0; index < warps.size(); index++) {
      compareAlone(index);
      int span = warps.get(index).span(kernel.warp());
      int count = Math.max(batch, span);
      List<Integer> places =
          List.of(0, Math.min((count / 2) & -kernel.warp(), count - span), count - span);
      // With fewer than three warps, the last one also takes the places that remain.
      int lastTurn = index == warps.size() - 1 ? Math.max(index, places.size() - 1) : index;
      for (int turn = index; turn <= lastTurn && turn < MOST_BATCHES; turn++) {
        compare(index, false, places.get(turn % places.size()), count);
      }
    }
    // Vectors with low nonces cannot lie late in a batch, so a user's kernel needs one more check.
    if (!kernel.loaded.recipe.guarantees(Guarantee.STOPS_AT_COUNT)) {
      checks.add(
          GateResult.Check.of("whole batch", output.findSkippedNonces(batch), batch + " nonces"));
    }
    int total = countHashes(warps);
    return new GateResult(total - wrongVectors.size(), total, checks, Map.of());
  }

  private void compareAlone(int index) {
    compare(index, true, 0, kernel.wholeGroups(warps.get(index).span(kernel.warp())));
  }

  private void compare(int index, boolean alone, int place, int count) {
    kernel.openDevice.working("checking the vectors");
    Vectors.Warp warp = warps.get(index);
    Job job = kernel.jobAround(warp.header(), warp.start(), place, count);
    KernelOutput.WarpResult result = output.compare(job, warp, alone);
    result.wrongPlaces().forEach(wrong -> wrongVectors.add(index * Reference.WARP + wrong));
    String name = "verify warp " + index + (alone ? " (standalone)" : " (in batch)");
    String where = job.placeOf(warp.nonce()) + " of " + count;
    String onSuccess = "nonce " + Text.hex(warp.nonce()) + " at " + where;
    checks.add(GateResult.Check.of(name, result.firstDifference(), onSuccess));
  }
}
