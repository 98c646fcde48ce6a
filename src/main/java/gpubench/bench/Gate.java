package gpubench.bench;

import gpubench.Progress;
import gpubench.Text;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.warpmix.Reference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks a kernel against the vectors, and its tables against the CPU reference. */
final class Gate {

  /** A kernel that has passed. Timing takes nothing else, and only the gate can make one. */
  static final class Verified {
    final HashKernel kernel;

    private Verified(HashKernel kernel) {
      this.kernel = kernel;
    }
  }

  record Verdict(GateResult result, Optional<Verified> kernel) {}

  private final Session session;
  private final HashKernel kernel;
  private final Vectors vectors;
  private final int datasetMib;
  private final List<GateResult.Check> checks = new ArrayList<>();
  private final Set<Integer> wrongVectors = new HashSet<>();

  private Gate(HashKernel kernel) {
    this.kernel = kernel;
    session = kernel.session;
    vectors = session.pack().vectors();
    datasetMib = session.pack().parameters().datasetMib();
  }

  /** The whole gate, for the kernel that the session has in use. */
  static Verdict check(Session session, Pack.Unit unit) {
    Gate gate = new Gate(session.kernel(unit));
    gate.checkTables();
    gate.checkVectors(gate.kernel.batchSize(gate.datasetMib));
    gate.checkReference();
    return gate.verdict();
  }

  /**
   * The vectors alone, in batches of this size, for another variant over tables that have passed.
   */
  static Verdict checkVariant(HashKernel kernel, int batch) {
    Gate gate = new Gate(kernel);
    gate.checkVectors(batch);
    return gate.verdict();
  }

  private void checkTables() {
    boolean honest = kernel.unit == Pack.Unit.HONEST;
    if (honest) {
      session.reserve(datasetMib);
    }
    MemoryCheck memory = new MemoryCheck(session, datasetMib);
    if (session.pack().parameters().hasCache()) {
      checks.add(
          GateResult.Check.of(
              GateResult.CACHE_CHECK,
              memory.cacheDifference(),
              "all " + memory.cacheWords() + " words"));
    }
    if (honest) {
      checks.add(
          GateResult.Check.of(
              "dataset self-test",
              memory.datasetDifference(),
              "all " + memory.datasetWords() + " words"));
    }
  }

  private void checkVectors(int batch) {
    List<Integer> places = List.of(0, batch / 2, batch - Reference.WARP);
    for (int warp = 0; warp < vectors.warps().size(); warp++) {
      verifyWarp(warp, "standalone", 0, Reference.WARP);
      verifyWarp(warp, "in batch", places.get(warp), batch);
    }
  }

  // The spot checks trust the reference. Were it another hash, they would fail minutes later.
  private void checkReference() {
    vectors
        .firstDifference(session.reference(), datasetMib)
        .ifPresent(
            difference ->
                checks.add(
                    new GateResult.Check(
                        "CPU reference",
                        false,
                        "the vectors do not follow from pack.json's parameters; " + difference)));
  }

  private Verdict verdict() {
    int total = vectors.warps().size() * Reference.WARP;
    GateResult result = new GateResult(total - wrongVectors.size(), total, List.copyOf(checks));
    return new Verdict(result, result.ok() ? Optional.of(new Verified(kernel)) : Optional.empty());
  }

  private void verifyWarp(int index, String manner, int place, int count) {
    session.workspace().progress().working(Progress.Activity.of("checking the vectors"));
    Vectors.Warp warp = vectors.warps().get(index);
    Device.Buffer out = session.workspace().poisonedOutput(count);
    kernel.launch(datasetMib, out, vectors.header(), warp.nonce() - place, count).awaitNanos();
    List<Long> actual = Workspace.readHashes(out, place, Reference.WARP);
    for (int lane = 0; lane < Reference.WARP; lane++) {
      if (!actual.get(lane).equals(warp.hashes().get(lane))) {
        wrongVectors.add(index * Reference.WARP + lane);
      }
    }
    String where = "nonce " + Text.hex(warp.nonce()) + " at " + place + " of " + count;
    checks.add(
        GateResult.Check.of(
            "verify warp " + index + " (" + manner + ")", warp.firstDifference(actual), where));
  }
}
