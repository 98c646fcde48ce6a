package gpubench.child.gate;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.output.KernelOutput;
import gpubench.pack.OtherParameters;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.results.GateResult;
import gpubench.system.error.WrongResultsException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a kernel may be timed. It compares the kernel's hashes with the pack's known
 * answers, the <em>vectors</em>, and checks the tables that the kernel reads (see {@link
 * MemoryCheck}). A kernel that passes gets a {@link Verified}, without which no hash rate can be
 * measured:
 *
 * <pre>{@code
 * Gate.Decision decision = Gate.check(loaded, Role.HONEST);
 * decision.result().lines().forEach(System.out::println); // ... OVERALL: PASS (96/96)
 * Gate.Verified verified = decision.kernel().orElseThrow();
 * }</pre>
 *
 * <p>This class chooses the checks and collects their results, and one instance works at one size.
 * {@link KernelOutput} compares the hashes, and {@link MemoryCheck} the tables. Whatever the pack
 * supplies and the gate cannot compare is named in {@link GateResult#notChecked}.
 */
public final class Gate {
  // There is one warp each for the start, the middle and the end of a batch.
  private static final int WARPS_AT_ANOTHER_SIZE = 3;

  /** A kernel that has passed. Timing takes nothing else, and only the gate can make one. */
  public static final class Verified {
    public final HashKernel kernel;
    private final Set<Integer> gatedSizes = new HashSet<>();

    private Verified(HashKernel kernel) {
      this.kernel = kernel;
      gatedSizes.add(kernel.pack().sizeMib());
    }

    /**
     * Gates the binary for another size, if the size is compiled in. If no hash is known at that
     * size, the binary is let through, and its rate will be marked as unverified.
     */
    public void requireAt(int sizeMib) {
      if (!kernel.program.followsTheDataset || gatedSizes.contains(sizeMib)) {
        return;
      }
      List<Vectors.Warp> known = knownHashes(kernel, sizeMib);
      if (!known.isEmpty()) {
        var vectors = new Gate(kernel, sizeMib).checkVectors(known);
        for (GateResult.Check check : vectors.result().checks()) {
          if (!check.ok() && !vectors.lacksLowVectors()) {
            throw new WrongResultsException(
                "%s fails the gate as compiled for %s MiB (%s: %s). Check the macros that hold the"
                    + " size.",
                kernel.title(), sizeMib, check.name(), check.detail());
          }
        }
      }
      gatedSizes.add(sizeMib);
    }
  }

  /** The result of every check, and the kernel if it has passed. */
  public record Decision(GateResult result, Optional<Verified> kernel) {}

  private final LoadedPack loaded;
  private final HashKernel kernel;
  private final int sizeMib;
  private final List<GateResult.Check> checks = new ArrayList<>();
  private final Map<String, String> notChecked = new LinkedHashMap<>();
  private int passed;
  private int total;

  private Gate(HashKernel kernel, int sizeMib) {
    this.kernel = kernel;
    this.sizeMib = sizeMib;
    loaded = kernel.loaded;
  }

  /** Runs the whole gate at the pack's own size, on the kernel that is in use for that role. */
  public static Decision check(LoadedPack loaded, Role role) {
    return check(loaded, role, loaded.pack.sizeMib());
  }

  /** Runs the whole gate at the pack's own size, and again at the size that the user asked for. */
  public static Decision check(LoadedPack loaded, Role role, int askedMib) {
    Gate gate = new Gate(loaded.kernel(role), loaded.pack.sizeMib());
    List<Vectors.Warp> vectors = gate.kernel.vectorsAt(gate.sizeMib);
    gate.checkTables();
    loaded.clearLocalMemory();
    gate.checkVectors(vectors);
    gate.checkReference();
    gate.alsoCheckAt(askedMib);
    gate.nameUncomparedVectors(askedMib);
    return gate.decision();
  }

  /** Checks only the vectors of another variant, on tables that have passed. */
  public static Decision checkVariant(HashKernel kernel, int batch) {
    Gate gate = new Gate(kernel, kernel.pack().sizeMib());
    gate.checkVectors(kernel.vectorsAt(gate.sizeMib), () -> batch);
    return gate.decision();
  }

  /** Checks only the vectors, in the kernel's own batches. */
  static boolean passesTheVectors(HashKernel kernel) {
    Gate gate = new Gate(kernel, kernel.pack().sizeMib());
    return gate.checkVectors(kernel.vectorsAt(gate.sizeMib)).result().ok();
  }

  private void checkTables() {
    loaded.startReference();
    MemoryCheck memory = new MemoryCheck(loaded, kernel.pipeline, sizeMib);
    if (memory.cacheWords() > 0) {
      String all = "all " + memory.cacheWords() + " words";
      checks.add(GateResult.Check.of(GateResult.CACHE_CHECK, memory.cacheDifference(), all));
    }
    if (!kernel.role.equals(Role.HONEST)) {
      return;
    }
    if (checkPinnedBuffers()) {
      return;
    }
    if (loaded.recipe.check() != null) {
      String all = "all " + memory.datasetWords() + " words";
      checks.add(GateResult.Check.of(GateResult.DATASET_CHECK, memory.datasetDifference(), all));
    } else if (loaded.recipe.memory() == MemoryKind.SHARED_DATASET) {
      String why = "only the pack's own kernels know how its dataset is laid out";
      notChecked.put(GateResult.DATASET_CHECK, why);
    } else {
      notChecked.put(GateResult.DATASET_CHECK, "the pack has no dataset");
    }
  }

  /** Compares each buffer that has a sha256 in the manifest, and returns whether there are any. */
  private boolean checkPinnedBuffers() {
    List<Storage> pinned =
        loaded.recipe.buffers().stream().filter(buffer -> buffer.sha256() != null).toList();
    if (pinned.isEmpty() || sizeMib != loaded.pack.sizeMib() || !loaded.pack.changes().isEmpty()) {
      if (!pinned.isEmpty()) {
        notChecked.put(
            "pinned buffers", "a sha256 holds only for the pack's own size and parameters");
      }
      return false;
    }
    // An earlier launch may have written to the buffers, or built them for another size or header.
    loaded.setup.close();
    Scope scope = loaded.setup.prepare(kernel.pipeline, sizeMib, loaded.pack.vectors().header());
    loaded.buffers.refresh(pinned, scope);
    for (Storage buffer : pinned) {
      long bytes = buffer.bytes().size(scope);
      String actual = loaded.buffers.get(buffer.name()).sha256(bytes, loaded.openDevice);
      boolean same = actual.equals(buffer.sha256());
      String detail =
          same
              ? "all " + bytes + " bytes"
              : "its sha256 is " + actual + ", and not " + buffer.sha256();
      checks.add(new GateResult.Check(GateResult.nameOfPin(buffer.name()), same, detail));
    }
    return true;
  }

  private KernelOutput.VectorResult checkVectors(List<Vectors.Warp> warps) {
    return checkVectors(warps, () -> kernel.batchSize(sizeMib));
  }

  private KernelOutput.VectorResult checkVectors(List<Vectors.Warp> warps, IntSupplier batch) {
    var vectors = KernelOutput.of(kernel, sizeMib).checkVectors(warps, batch);
    checks.addAll(vectors.result().checks());
    notChecked.putAll(vectors.result().notChecked());
    passed += vectors.result().passed();
    total += vectors.result().total();
    return vectors;
  }

  /** Spot checks trust the reference, and would fail minutes later if it were another hash. */
  private void checkReference() {
    if (loaded.pack.vectors().lackHashes()) {
      return;
    }
    loaded.whyNoReference().ifPresent(why -> notChecked.put("CPU reference", why));
    Optional<String> difference =
        loaded.withReference(loaded.vectors()::firstDifference).orElse(Optional.empty());
    if (difference.isPresent()) {
      String detail = "the vectors do not follow from pack.json's parameters; " + difference.get();
      checks.add(new GateResult.Check("CPU reference", false, detail));
    }
  }

  /** Adds the checks of another size, and leaves the tables built for this gate's size. */
  private void alsoCheckAt(int mib) {
    if (mib == sizeMib) {
      return;
    }
    String size = GateResult.nameOfSize(mib);
    if (!decision().result().ok()) {
      notChecked.put(size, "the gate has failed at the pack's own size");
      return;
    }
    List<Vectors.Warp> known = knownHashes(kernel, mib);
    if (known.isEmpty()) {
      notChecked.put(size, "the pack has no reference that runs here, and no vectors at this size");
      return;
    }
    Gate other = new Gate(kernel, mib);
    other.checkTables();
    loaded.clearLocalMemory();
    KernelOutput.VectorResult vectors = other.checkVectors(known);
    kernel.prepare(sizeMib);
    if (vectors.lacksLowVectors()) {
      other.checks.removeAll(vectors.result().checks());
      notChecked.put(size, "no known hash at this size is low enough for the kernel's list");
    }
    String suffix = " at " + mib + " MiB";
    for (GateResult.Check check : other.checks) {
      checks.add(new GateResult.Check(check.name() + suffix, check.ok(), check.detail()));
    }
    for (Map.Entry<String, String> omission : other.notChecked.entrySet()) {
      if (!omission.getValue().equals(notChecked.get(omission.getKey()))) {
        notChecked.put(omission.getKey() + suffix, omission.getValue());
      }
    }
    // Only the pack's own vectors count, and not hashes that the reference made for this size.
    if (!kernel.vectorsAt(mib).isEmpty()) {
      passed += other.passed;
      total += other.total;
    }
  }

  /** Returns the pack's vectors at that size, or else some hashes by its reference, if any. */
  private static List<Vectors.Warp> knownHashes(HashKernel kernel, int mib) {
    if (!kernel.vectorsAt(mib).isEmpty()) {
      return kernel.vectorsAt(mib);
    }
    List<Vectors.Warp> own = kernel.vectorsAt(kernel.pack().sizeMib());
    int from = Math.max(0, own.size() - WARPS_AT_ANOTHER_SIZE);
    var blank = own.stream().skip(from).map(warp -> warp.toBeComputedAt(mib)).distinct().toList();
    Function<Reference, Vectors> compute =
        reference -> {
          int hashes = Math.clamp(reference.hashesPerSecond(mib), 1, Reference.WARP);
          return new Vectors("", blank).computedBy(reference, hashes);
        };
    return kernel.loaded.withReference(compute).map(Vectors::warps).orElse(List.of());
  }

  /** Names each part of the pack's vectors file that the kernel was not compared with. */
  private void nameUncomparedVectors(int askedMib) {
    Pack pack = loaded.pack;
    boolean areMadeAnew = pack.guarantees(Guarantee.KNOWN_ARGUMENTS) || pack.vectors().lackHashes();
    if (!pack.changes().isEmpty() && areMadeAnew) {
      notChecked.put(
          "stored vectors",
          "they hold only for the pack's own parameters, so the CPU reference made new ones for "
              + pack.changes());
    }
    String whyUnseen = KernelOutput.of(kernel, sizeMib).whyOnlyLeadingBytes();
    int shown = loaded.recipe.result().hashBytes();
    Vectors known = pack.vectors().lackHashes() ? loaded.vectors() : pack.vectors();
    (loaded.recipe.result().listsMixes() ? known.withoutMixes() : known)
        .partBeyond(shown)
        .ifPresent(part -> notChecked.put(part, whyUnseen));
    if (!OtherParameters.namedByTheVectors(pack).isEmpty()) {
      notChecked.put(GateResult.OTHER_PARAMETERS, "only the command 'gate' checks them");
    }
    int hashes = 0;
    Set<Integer> sizes = new TreeSet<>();
    for (Vectors.Warp warp : pack.vectors().warps()) {
      if (warp.datasetMib() != sizeMib && warp.datasetMib() != askedMib) {
        hashes += warp.hashes().size();
        sizes.add(warp.datasetMib());
      }
    }
    if (!sizes.isEmpty()) {
      String mibs = sizes.stream().map(String::valueOf).collect(Collectors.joining(", "));
      String how = "'gate --dataset-mib N' checks them, and so does a run at that size";
      notChecked.put("vectors at other sizes", hashes + " hashes at " + mibs + " MiB; " + how);
    }
  }

  private Decision decision() {
    GateResult result = new GateResult(passed, total, List.copyOf(checks), notChecked);
    return new Decision(result, result.ok() ? Optional.of(new Verified(kernel)) : Optional.empty());
  }

  /**
   * Another program of a hash, which is loaded and gated beside a kernel that has already passed.
   * If the two have the same dataset, the program runs on the tables that are there, so its gate
   * can skip their proof as long as it leaves them untouched. Otherwise it gets its own tables and
   * the whole gate. The caller closes {@link #loaded}.
   */
  public static final class SiblingProgram {
    public final LoadedPack loaded;
    private final @Nullable HashKernel sibling;
    private BooleanSupplier untouched = () -> true;

    /** It shares the tables of the first {@code gated} kernel that has its dataset. */
    public SiblingProgram(DeviceContext context, Pack program, List<HashKernel> gated) {
      var sharing = gated.stream().filter(kernel -> kernel.pack().sharesDatasetWith(program));
      sibling = sharing.findFirst().orElse(null);
      loaded =
          sibling == null
              ? new LoadedPack(context.device(), program, context.target.shape())
              : new LoadedPack(sibling.loaded, program);
    }

    public boolean sharesTables() {
      return sibling != null;
    }

    /** Takes the checksum of any shared tables, and compiles the honest kernel. */
    public HashKernel build(Variant variant) {
      if (sharesTables()) {
        untouched = loaded.buffers.snapshotChecksum();
      }
      return loaded.build(Role.HONEST, variant);
    }

    /** Whether the shared tables still have the checksum that they had before the build. */
    public boolean tablesUntouched() {
      return untouched.getAsBoolean();
    }

    /** Gates the kernel at the pack's own size and at the size that the user asked for. */
    public Decision gate(int askedMib) {
      return gate(askedMib, untouched);
    }

    /**
     * A caller that watches the tables itself passes what it knows of them. Shared tables are
     * checked again if the program fails or they have changed, so that bad memory is not blamed on
     * the program, and a stray write is noticed.
     */
    public Decision gate(int askedMib, BooleanSupplier tablesUntouched) {
      if (sibling == null) {
        return check(loaded, Role.HONEST, askedMib);
      }
      HashKernel kernel = loaded.kernel(Role.HONEST);
      Gate gate = new Gate(kernel, kernel.pack().sizeMib());
      kernel.takeBatchOf(sibling, gate.sizeMib);
      gate.checkVectors(kernel.vectorsAt(gate.sizeMib));
      gate.checkReference();
      if (!gate.decision().result().ok() || !tablesUntouched.getAsBoolean()) {
        gate.checkTables();
      }
      gate.alsoCheckAt(askedMib);
      return gate.decision();
    }
  }
}
