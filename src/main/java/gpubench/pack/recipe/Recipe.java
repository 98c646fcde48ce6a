package gpubench.pack.recipe;

import static java.util.Objects.requireNonNull;

import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.system.error.BadInputException;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the host must do to run a pack's kernels on one lane: which buffers to allocate,
 * which kernels fill them, and how to launch a batch of hashes and read its results. A built-in
 * family makes its recipe in Java, and a custom pack's is read from its pack.json. The child JVM
 * needs nothing else to launch the kernels.
 *
 * <p>For example, Ethash has the buffers "cache" and "dataset". One set-up kernel fills the dataset
 * from the cache table, and one hash kernel reads it and writes a digest for each nonce.
 *
 * @param setup the kernels that build the tables, in order
 * @param check recomputes the dataset on the device, if the pack has such a kernel
 * @param hashes the honest way to compute the hash, and any shortcuts
 */
public record Recipe(
    MemoryKind memory,
    Batching batching,
    List<Storage> buffers,
    List<SetupKernel> setup,
    @Nullable Invocation check,
    Map<Role, Pipeline> hashes,
    ResultLayout result,
    int minBatch,
    int maxBatch,
    Set<Guarantee> guarantees) {
  public static final String CACHE = "cache";
  public static final String DATASET = "dataset";
  public static final String STORED = "stored";

  /** The buffer that holds the memory of every hash in flight, for {@link Batching#ROUNDS}. */
  public static final String HASH_MEMORY = "memory of the hashes";

  public static final int WHOLE_PPM = 1_000_000;
  public static final int MIN_BATCH = 512;

  /** The cap on a batch, unless the pack's {@code max_batch} says otherwise. */
  public static final int MAX_BATCH = 1 << 24;

  public static final int HIGHEST_MAX_BATCH = 1 << 30;

  /** A promise of a pack's kernels, which saves the host a check or some work. */
  public enum Guarantee {
    /** The kernels take the recipe's arguments, so their parameters need not be inspected. */
    KNOWN_ARGUMENTS,

    /** The kernels hash exactly {@code count} nonces, which may be any whole warps or none. */
    STOPS_AT_COUNT,

    /** The set-up kernels write every word of their buffers, and leave nothing in local memory. */
    CLEAN_SETUP,

    /**
     * The dataset is one buffer that depends only on the algorithm's {@code datasetKey} and its
     * size. So it can be rebuilt alone, and other programs can share it.
     */
    SEPARATE_DATASET,

    /** A smaller dataset is a prefix of a larger one, so one build serves all smaller sizes. */
    PREFIX_DATASET
  }

  /** How the nonces of a batch are handed to the device. */
  public enum Batching {
    /** All at once, in whole warps of 32 nonces. */
    WHOLE_WARPS,
    /**
     * All at once, as a power of two of nonces that starts at a multiple of itself. A kernel needs
     * this if it combines the first nonce with its thread's number by XOR or OR.
     */
    ALIGNED,
    /** In rounds of as many hashes as the device's memory holds, which may be any number. */
    ROUNDS
  }

  /** A set-up kernel over that many items. {@code title} says what it builds. */
  public record SetupKernel(String title, Invocation invocation, Expression items) {}

  /** Returns the recipe of kernels that keep every convention of docs/packs.md. */
  public static Recipe withEveryGuarantee(
      MemoryKind memory,
      List<Storage> buffers,
      List<SetupKernel> setup,
      @Nullable Invocation check,
      Map<Role, Pipeline> hashes,
      ResultLayout result) {
    Set<Guarantee> all = EnumSet.allOf(Guarantee.class);
    Batching warps = Batching.WHOLE_WARPS;
    return new Recipe(
        memory, warps, buffers, setup, check, hashes, result, MIN_BATCH, MAX_BATCH, all);
  }

  public Pipeline hash(Role role) {
    return requireNonNull(hashes.get(role), role::name);
  }

  public Pipeline honest() {
    return hash(Role.HONEST);
  }

  /** Returns how many nonces are hashed together. Every launch starts at a multiple of it. */
  public int warp() {
    return batching == Batching.ROUNDS ? 1 : Reference.WARP;
  }

  public Recipe withMaxBatch(int nonces) {
    return new Recipe(
        memory, batching, buffers, setup, check, hashes, result, minBatch, nonces, guarantees);
  }

  public Recipe without(Role role) {
    Map<Role, Pipeline> others = new TreeMap<>(hashes);
    others.remove(role);
    return new Recipe(
        memory, batching, buffers, setup, check, others, result, minBatch, maxBatch, guarantees);
  }

  /** Returns its programs, with the one that fills the tables first. */
  public List<Role> roles() {
    Stream<Role> fill = fillKernels().isEmpty() ? Stream.empty() : Stream.of(Role.FILL);
    return Stream.concat(fill, hashes.keySet().stream().sorted()).toList();
  }

  /** Returns the set-up kernels and the check. */
  public List<Invocation> fillKernels() {
    return Stream.concat(setup.stream().map(SetupKernel::invocation), Stream.ofNullable(check))
        .toList();
  }

  /** Fails unless some batch within the bounds is made of whole groups under a shape's settings. */
  public void requireABatch(Pipeline kernels, Scope shape) {
    int unit = batching == Batching.ROUNDS ? 1 : kernels.noncesPerGroup(shape);
    // A warp's digests can be gathered from several launches, but its hits cannot.
    boolean mayGather =
        result.writesHashes()
            && (kernels.fixedBatch() > 0 || maxBatch < Invocation.wholeWarps(unit));
    int multiple = mayGather ? unit : Invocation.wholeWarps(unit);
    if (batching == Batching.ALIGNED
        && (Integer.bitCount(Math.max(unit, kernels.fixedBatch())) != 1
            || Integer.highestOneBit(maxBatch) < minBatch)) {
      throw new BadInputException(
          "%s cannot have aligned_launches, since no power of two of nonces makes whole groups"
              + " within the bounds on a batch. Make group_size and those bounds powers of two.",
          kernels.last().origin());
    }
    if (maxBatch / multiple * multiple >= minBatch) {
      return;
    }
    String need = kernels.last().origin() + " needs batches that are a multiple of " + multiple;
    if (kernels.fixedBatch() > 0) {
      int better = Math.ceilDiv(maxBatch, multiple) * multiple;
      throw new BadInputException("%s, but batch is %s. Make it %s.", need, maxBatch, better);
    }
    throw new BadInputException(
        "%s, but there is none from min_batch %s to max_batch %s. Raise max_batch to %s.",
        need, minBatch, maxBatch, Math.ceilDiv(minBatch, multiple) * multiple);
  }

  public boolean guarantees(Guarantee guarantee) {
    return guarantees.contains(guarantee);
  }

  public Optional<Storage> buffer(String name) {
    return buffers.stream().filter(buffer -> buffer.name().equals(name)).findFirst();
  }

  /** Returns the buffers of those names, except the one for digests, which the host supplies. */
  public List<Storage> buffersNamed(Collection<String> names) {
    return names.stream().flatMap(name -> buffer(name).stream()).toList();
  }

  public boolean readsAStoredPart(Pipeline kernel) {
    return buffersNamed(kernel.buffers()).stream().anyMatch(Storage::isStoredPart);
  }

  /** Returns every variable that the launch depends on, directly or through one of its buffers. */
  public Set<Variable> variables(Invocation invocation) {
    Stream<Variable> ofBuffers =
        buffersNamed(invocation.buffers()).stream().flatMap(Storage::variables);
    return Stream.concat(invocation.variables(), ofBuffers).collect(Collectors.toSet());
  }

  /** Whether the kernel is told where a slice of its items starts, and so can run in slices. */
  public boolean takesSlices(SetupKernel kernel) {
    return variables(kernel.invocation()).contains(Variable.FIRST);
  }

  /** Counts the set-up kernels before the first that depends on one of the variables. */
  public int setupFreeOf(Variable... changing) {
    for (int i = 0; i < setup.size(); i++) {
      if (!Collections.disjoint(setup.get(i).items().variables(), List.of(changing))
          || !Collections.disjoint(variables(setup.get(i).invocation()), List.of(changing))) {
        return i;
      }
    }
    return setup.size();
  }

  public int setupFreeOfTheDataset() {
    return setupFreeOf(Variable.DATASET_MIB, Variable.DATASET_BYTES);
  }

  /** Counts the set-up kernels that must run first. An inline kernel needs no dataset. */
  public int setupBefore(Pipeline kernel) {
    int early = setupFreeOfTheDataset();
    if (guarantees(Guarantee.SEPARATE_DATASET)) {
      return kernel.buffers().contains(DATASET) ? setup.size() : early;
    }
    // A user's shortcut needs the later kernels only if it shares a buffer that they may write.
    for (SetupKernel later : setup.subList(early, setup.size())) {
      for (Storage buffer : buffersNamed(later.invocation().buffers())) {
        if (buffer.content() instanceof Storage.Zeroed
            && kernel.buffers().contains(buffer.name())) {
          return setup.size();
        }
      }
    }
    return kernel.equals(honest()) ? setup.size() : early;
  }
}
