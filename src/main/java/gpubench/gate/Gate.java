package gpubench.gate;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.ListBound;
import gpubench.kernel.LoadedPack;
import gpubench.kernel.LocalMemory;
import gpubench.pack.Vectors;
import gpubench.recipe.Guarantee;
import gpubench.recipe.Memory;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.result.GateResult;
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

/** Checks a kernel against the vectors, and its tables against the CPU reference. */
public final class Gate {

  // Each launch of a batch takes a fifth of a second.
  private static final int MOST_WARPS_IN_BATCHES = 12;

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
      List<Vectors.Warp> known = loaded.vectors().at(datasetMib);
      if (known.isEmpty()) {
        known =
            loaded
                .withReference(
                    loaded.vectors().warps().getLast().toBeComputedAt(datasetMib)::computedBy)
                .stream()
                .toList();
      }
      if (!known.isEmpty()) {
        Gate gate = new Gate(kernel, datasetMib, known);
        gate.checkVectors(kernel.batchSize(datasetMib));
        gate.checks.stream()
            .filter(check -> !check.ok() && !gate.lacksLowVectors)
            .findFirst()
            .ifPresent(
                failed -> {
                  throw Failure.WRONG_RESULTS.error(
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
    Gate gate = new Gate(loaded.kernel(role));
    gate.checkTables();
    if (!loaded.recipe().guarantees(Guarantee.CLEAN_SETUP) && !loaded.recipe().setup().isEmpty()) {
      LocalMemory.clear(loaded.openDevice());
    }
    gate.checkVectors(gate.kernel.batchSize(gate.datasetMib));

    gate.checkReference();
    return gate.verdict();
  }

  /** Checks only the vectors of another variant, over tables that have passed. */
  public static Verdict checkVariant(HashKernel kernel, int batch) {
    Gate gate = new Gate(kernel);
    gate.checkVectors(batch);
    return gate.verdict();
  }

  /**
   * Gates another program over the sibling's tables. They are checked again if it fails or they
   * have changed, so that bad memory is not blamed on the program and a stray write is noticed.
   */
  public static Verdict checkProgram(
      HashKernel kernel, HashKernel sibling, BooleanSupplier untouched) {
    Gate gate = new Gate(kernel);
    kernel.takeBatchOf(sibling, gate.datasetMib);
    gate.checkVectors(kernel.batchSize(gate.datasetMib));
    gate.checkReference();
    if (!gate.verdict().result().ok() || !untouched.getAsBoolean()) {
      gate.checkTables();
    }
    return gate.verdict();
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
          loaded.recipe().memory() != Memory.SHARED_DATASET
              ? "the pack has no dataset"
              : "only the pack's own kernels know how its dataset is laid out");
    }
  }

  private void checkVectors(int batch) {
    if (loaded.recipe().result() instanceof Result.Found found) {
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
    if (loaded.recipe().result() instanceof Result.Found && !anyVectorListed) {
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
          case Result.Digest digest -> verifyDigests(index, job, digest);
          case Result.Found found -> verifyFound(index, job, found, manner.equals(STANDALONE));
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

  private Optional<String> verifyDigests(int index, Job job, Result.Digest digest) {
    Vectors.Warp warp = warps.get(index);
    Device.Buffer out = loaded.openDevice().poisonedOutput((long) job.count() * digest.stride());
    kernel.launch(datasetMib, job).awaitNanos();
    List<String> actual = kernel.read(out, job, warp);
    warp.differences(actual).forEach(place -> wrongVectors.add(index * Reference.WARP + place));
    return warp.firstDifference(actual);
  }

  // Each vector takes two launches, so in a batch the lowest hash stands for its warp.
  private Optional<String> verifyFound(
      int index, Job job, Result.Found found, boolean everyVector) {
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
