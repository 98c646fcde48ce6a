package gpubench.child.gate;

import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.ListBound;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.LocalMemory;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.system.Progress;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Checks a kernel against the vectors, and its tables against the CPU reference. One instance works
 * at one dataset size. Whatever the pack supplies and the gate cannot compare is named in the
 * result's {@code notChecked}.
 */
public final class Gate {

  // Each launch of a batch takes a fifth of a second.
  private static final int MOST_WARPS_IN_BATCHES = 12;

  // One each for the start, the middle and the end of a batch.
  private static final int WARPS_AT_ANOTHER_SIZE = 3;
  private static final String STANDALONE = "standalone";

  /** A kernel that has passed. Timing takes nothing else, and only the gate can make one. */
  public static final class Verified {
    public final HashKernel kernel;

    private final Set<Integer> gatedSizes = new HashSet<>();

    private Verified(HashKernel kernel) {
      this.kernel = kernel;
      gatedSizes.add(kernel.loaded.pack().datasetMib());
    }

    /**
     * Gates the binary of another size, where the size is compiled in. With no hashes to hold it
     * to, its rate will be marked.
     */
    public void requireAt(int datasetMib) {
      LoadedPack loaded = kernel.loaded;
      if (!kernel.program.followsTheDataset() || gatedSizes.contains(datasetMib)) {
        return;
      }
      List<Vectors.Warp> known = knownHashes(loaded, datasetMib);
      if (!known.isEmpty()) {
        Gate gate = new Gate(kernel, datasetMib, known);
        gate.checkVectors(kernel.batchSize(datasetMib));
        gate.checks.stream()
            .filter(check -> !check.ok() && !gate.lacksLowVectors)
            .findFirst()
            .ifPresent(
                failed -> {
                  throw new WrongResultsException(
                      "%s fails the gate as compiled for %s MiB (%s: %s). Check the macros that"
                          + " hold the size.",
                      loaded.pack().title(kernel.role), datasetMib, failed.name(), failed.detail());
                });
      }
      gatedSizes.add(datasetMib);
    }
  }

  public record Verdict(GateResult result, Optional<Verified> kernel) {}

  private final LoadedPack loaded;
  private final HashKernel kernel;
  private final List<Vectors.Warp> warps;
  private final int datasetMib;
  private final List<GateResult.Check> checks = new ArrayList<>();
  private final Map<String, String> skipped = new LinkedHashMap<>();
  private final Set<Integer> wrongVectors = new HashSet<>();

  private boolean anyVectorListed;
  private int total;
  private int unproved;
  private boolean lacksLowVectors;

  private Gate(HashKernel kernel) {
    this(
        kernel,
        kernel.loaded.pack().datasetMib(),
        kernel.loaded.vectors().at(kernel.loaded.pack().datasetMib()));
  }

  private Gate(HashKernel kernel, int datasetMib, List<Vectors.Warp> warps) {
    this.kernel = kernel;
    this.datasetMib = datasetMib;
    this.warps = warps;
    loaded = kernel.loaded;
    total = warps.stream().mapToInt(warp -> warp.hashes().size()).sum();
  }

  /** The whole gate, for the kernel that the pack has in use. */
  public static Verdict check(LoadedPack loaded, Role role) {
    return check(loaded, role, loaded.pack().datasetMib());
  }

  /** The whole gate at the pack's own size, and again at the size that the user asked for. */
  public static Verdict check(LoadedPack loaded, Role role, int askedMib) {
    Gate gate = new Gate(loaded.kernel(role));
    gate.checkTablesAndVectors();
    gate.checkReference();
    gate.alsoCheckAt(askedMib);
    gate.nameUncomparedVectors(askedMib);
    return gate.verdict();
  }

  /** Checks only the vectors of another variant, over tables that have passed. */
  public static Verdict checkVariant(HashKernel kernel, int batch) {
    Gate gate = new Gate(kernel);
    gate.checkVectors(batch);
    return gate.verdict();
  }

  /**
   * Gates another program over the sibling's tables, at the pack's own size and at the size that
   * the user asked for. The tables are checked again if it fails or they have changed, so that bad
   * memory is not blamed on the program and a stray write is noticed.
   */
  public static Verdict checkProgram(
      HashKernel kernel, HashKernel sibling, BooleanSupplier untouched, int askedMib) {
    Gate gate = new Gate(kernel);
    kernel.takeBatchOf(sibling, gate.datasetMib);
    gate.checkVectors(kernel.batchSize(gate.datasetMib));
    gate.checkReference();
    if (!gate.verdict().result().ok() || !untouched.getAsBoolean()) {
      gate.checkTables();
    }
    gate.alsoCheckAt(askedMib);
    return gate.verdict();
  }

  /**
   * Hashes each of the pack's vectors at a size that was timed but not gated, and names the first
   * that is wrong. A limited list gets {@link LowHashes} instead.
   */
  public static Optional<String> firstWrongVectorAt(HashKernel kernel, int datasetMib) {
    if (datasetMib == kernel.loaded.pack().datasetMib()) {
      return Optional.empty();
    }
    Gate gate = new Gate(kernel, datasetMib, kernel.loaded.vectors().at(datasetMib));
    for (int warp = 0; warp < gate.warps.size(); warp++) {
      int span = gate.warps.get(warp).span(kernel.warp());
      gate.verifyWarp(warp, STANDALONE, 0, kernel.wholeGroups(span));
    }
    return gate.checks.stream()
        .filter(check -> !check.ok())
        .map(GateResult.Check::detail)
        .findFirst();
  }

  /**
   * Returns the pack's vectors at that size, or else some hashes by its reference, or else none.
   */
  private static List<Vectors.Warp> knownHashes(LoadedPack loaded, int mib) {
    Vectors vectors = loaded.vectors();
    if (!vectors.at(mib).isEmpty()) {
      return vectors.at(mib);
    }
    List<Vectors.Warp> own = vectors.at(loaded.pack().datasetMib());
    Vectors wanted =
        new Vectors(
            vectors.header(),
            own.stream()
                .skip(Math.max(0, own.size() - WARPS_AT_ANOTHER_SIZE))
                .map(warp -> warp.toBeComputedAt(mib))
                .distinct()
                .toList());
    return loaded
        .withReference(
            reference ->
                wanted.computedBy(
                    reference, Math.clamp(reference.hashesPerSecond(mib), 1, Reference.WARP)))
        .map(Vectors::warps)
        .orElse(List.of());
  }

  private void checkTablesAndVectors() {
    checkTables();
    if (!loaded.recipe().guarantees(Guarantee.CLEAN_SETUP) && !loaded.recipe().setup().isEmpty()) {
      LocalMemory.clear(loaded.openDevice());
    }
    checkVectors(kernel.batchSize(datasetMib));
  }

  /** Adds the checks of another size, and leaves the tables built for this gate's size. */
  private void alsoCheckAt(int mib) {
    if (mib == datasetMib) {
      return;
    }
    String size = GateResult.nameOfSize(mib);
    if (!verdict().result().ok()) {
      skipped.put(size, "the gate has failed at the pack's own size");
      return;
    }
    List<Vectors.Warp> known = knownHashes(loaded, mib);
    if (known.isEmpty()) {
      skipped.put(size, "the pack has no reference that runs here, and no vectors at this size");
      return;
    }
    Gate other = new Gate(kernel, mib, known);
    other.checkTablesAndVectors();
    loaded.setup().prepare(kernel.pipeline, datasetMib);
    if (other.lacksLowVectors) {
      other.checks.removeIf(check -> check.name().equals(LowHashes.NAME));
      skipped.put(size, "no known hash at this size is low enough for the kernel's list");
    }
    String suffix = " at " + mib + " MiB";
    for (GateResult.Check check : other.checks) {
      checks.add(new GateResult.Check(check.name() + suffix, check.ok(), check.detail()));
    }
    other.skipped.forEach(
        (name, reason) -> {
          if (!reason.equals(skipped.get(name))) {
            skipped.put(name + suffix, reason);
          }
        });
    // The count is of the pack's vectors. Hashes that the reference made for this size are not.
    if (!loaded.vectors().at(mib).isEmpty()) {
      total += other.total;
      unproved += other.unproved + other.wrongVectors.size();
    }
  }

  /** Names each part of the pack's vectors file that the kernel was not compared with. */
  private void nameUncomparedVectors(int askedMib) {
    Pack pack = loaded.pack();
    Vectors stored = pack.vectors();
    if (!pack.changes().isEmpty() && pack.algorithm().isPresent()) {
      skipped.put(
          "stored vectors",
          "they hold only for the pack's own parameters, so the CPU reference made new ones for "
              + pack.changes());
    }
    ResultLayout result = loaded.recipe().result();
    String reason =
        result instanceof ResultLayout.Found
            ? "a found list shows only whether the leading "
                + Byte.SIZE * result.hashBytes()
                + " bits of a hash meet a target"
            : "the kernel's digest has only " + result.hashBytes() + " bytes";
    stored.partBeyond(result.hashBytes()).ifPresent(part -> skipped.put(part, reason));

    List<Vectors.Warp> elsewhere =
        stored.warps().stream()
            .filter(warp -> warp.datasetMib() != datasetMib && warp.datasetMib() != askedMib)
            .toList();
    if (!elsewhere.isEmpty()) {
      skipped.put(
          "vectors at other sizes",
          String.format(
              "%s hashes at %s MiB; 'gate --dataset-mib N' checks them, and so does a run at that"
                  + " size",
              elsewhere.stream().mapToInt(warp -> warp.hashes().size()).sum(),
              elsewhere.stream()
                  .map(Vectors.Warp::datasetMib)
                  .distinct()
                  .sorted()
                  .map(String::valueOf)
                  .collect(Collectors.joining(", "))));
    }
  }

  private void checkTables() {
    boolean honest = kernel.role.equals(Role.HONEST);
    loaded.startReference();
    MemoryCheck memory = new MemoryCheck(loaded, kernel.pipeline, datasetMib);
    if (memory.cacheWords() > 0) {
      checks.add(
          GateResult.Check.of(
              GateResult.CACHE_CHECK,
              memory.cacheDifference(),
              "all " + memory.cacheWords() + " words"));
    }
    if (honest && loaded.recipe().check() != null) {
      checks.add(
          GateResult.Check.of(
              GateResult.DATASET_CHECK,
              memory.datasetDifference(),
              "all " + memory.datasetWords() + " words"));
    } else if (honest) {
      skipped.put(
          GateResult.DATASET_CHECK,
          loaded.recipe().memory() != MemoryKind.SHARED_DATASET
              ? "the pack has no dataset"
              : "only the pack's own kernels know how its dataset is laid out");
    }
  }

  private void checkVectors(int batch) {
    if (loaded.recipe().result() instanceof ResultLayout.Found found) {
      FoundList list = new FoundList(kernel, found, datasetMib);
      if (!found.takesAnyTarget()) {
        checkLowHashes(list, batch);
        return;
      }
      Optional<String> overflow = ListBound.overflow(list, batch);
      if (overflow.isPresent()) {
        checks.add(GateResult.Check.of("list bound", overflow, ""));
        unproved = total;
        return;
      }
    }
    for (int warp = 0; warp < warps.size(); warp++) {
      int span = warps.get(warp).span(kernel.warp());
      int count = Math.max(batch, span);
      List<Integer> places =
          List.of(0, Math.min((count / 2) & -kernel.warp(), count - span), count - span);
      verifyWarp(warp, STANDALONE, 0, kernel.wholeGroups(span));
      // With fewer than three warps, the last goes to the places that are left.
      int lastPlace = warp == warps.size() - 1 ? Math.max(warp, places.size() - 1) : warp;
      for (int place = warp; place <= lastPlace && place < MOST_WARPS_IN_BATCHES; place++) {
        verifyWarp(warp, "in batch", places.get(place % places.size()), count);
      }
    }
    if (!loaded.recipe().guarantees(Guarantee.STOPS_AT_COUNT)) {
      checks.add(
          GateResult.Check.of(
              "whole batch", WholeBatch.difference(kernel, datasetMib, batch), batch + " nonces"));
    }
    if (loaded.recipe().result() instanceof ResultLayout.Found && !anyVectorListed) {
      skipped.put(
          "list entries",
          "no vector was seen in a list; the lower a vector's hash, the less its list overflows,"
              + " and 'pack vectors' stores 96 from a reference");
    }
  }

  private void checkLowHashes(FoundList list, int batch) {
    LowHashes low = new LowHashes(list, warps, batch, LowHashes.Effort.GATE);
    if (low.vectorsProved() < total && low.fault().isEmpty()) {
      skipped.put(
          "high vectors",
          (total - low.vectorsProved())
              + " of "
              + total
              + " cannot be shown in a list of this kind");
    }
    if (list.layout().fixedTarget() != null) {
      skipped.put("hash values", "a fixed target shows only that a hash lies below it");
    }
    if (low.moved() == 0 && low.fault().isEmpty()) {
      skipped.put("whole batch", "no hit was found that could be moved about in a batch");
    }
    lacksLowVectors = low.proved() == 0 && low.fault().isEmpty();
    checks.add(low.check(batch));
    unproved = low.wrongHashes();
    total = low.proved() + unproved;
  }

  // The spot checks trust the reference. Were it another hash, they would fail minutes later.
  private void checkReference() {
    if (loaded.pack().vectors().lackHashes()) {
      return;
    }
    loaded.whyNoReference().ifPresent(why -> skipped.put("CPU reference", why));
    loaded
        .withReference(loaded.vectors()::firstDifference)
        .flatMap(difference -> difference)
        .ifPresent(
            difference ->
                checks.add(
                    new GateResult.Check(
                        "CPU reference",
                        false,
                        "the vectors do not follow from pack.json's parameters; " + difference)));
  }

  private Verdict verdict() {
    GateResult result =
        new GateResult(total - unproved - wrongVectors.size(), total, List.copyOf(checks), skipped);
    return new Verdict(result, result.ok() ? Optional.of(new Verified(kernel)) : Optional.empty());
  }

  private void verifyWarp(int index, String manner, int place, int count) {
    loaded.openDevice().progress().working(Progress.Activity.of("checking the vectors"));
    Vectors.Warp warp = warps.get(index);
    Job job = kernel.jobAround(warp.header(), warp.start(), place, count);
    Optional<String> difference =
        switch (loaded.recipe().result()) {
          case ResultLayout.Digest digest -> verifyDigests(index, job, digest);
          case ResultLayout.Found found ->
              verifyFound(index, job, found, manner.equals(STANDALONE));
        };
    checks.add(
        GateResult.Check.of(
            "verify warp " + index + " (" + manner + ")",
            difference,
            "nonce "
                + Text.hex(warp.nonce())
                + " at "
                + job.placeOf(warp.nonce())
                + " of "
                + count));
  }

  private Optional<String> verifyDigests(int index, Job job, ResultLayout.Digest digest) {
    Vectors.Warp warp = warps.get(index);
    Device.Buffer out = loaded.openDevice().poisonedOutput((long) job.count() * digest.stride());
    kernel.launch(datasetMib, job).awaitNanos();
    List<String> actual = kernel.read(out, job, warp);
    warp.differences(actual).forEach(place -> wrongVectors.add(index * Reference.WARP + place));
    return warp.firstDifference(actual);
  }

  // Each vector takes two launches, so in a batch the lowest hash stands for its warp.
  private Optional<String> verifyFound(
      int index, Job job, ResultLayout.Found found, boolean everyVector) {
    Vectors.Warp warp = warps.get(index);
    FoundList list = new FoundList(kernel, found, datasetMib);
    List<String> differences = new ArrayList<>();
    for (int place = 0; place < warp.hashes().size(); place++) {
      String hash = warp.hashes().get(place);
      if (everyVector || hash.equals(Collections.min(warp.hashes()))) {
        Job atItsHash = job.withTarget(found.target(hash));
        FoundList.Hits hits = list.run(atItsHash);
        anyVectorListed |= hits.nonces().contains(warp.nonce() + place);
        Optional<String> difference =
            list.compareWithOneLess(atItsHash, hits, warp.nonce() + place);
        if (difference.isPresent()) {
          differences.add(difference.get());
          wrongVectors.add(index * Reference.WARP + place);
        }
      }
    }
    return differences.stream().findFirst();
  }
}
