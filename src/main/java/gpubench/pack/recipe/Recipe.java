package gpubench.pack.recipe;

import static java.util.Objects.requireNonNull;

import gpubench.system.error.BadInputException;
import java.util.Collection;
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
 * Everything that a host must do to run a pack's kernels on one lane.
 *
 * <p>{@code check} recomputes the dataset on the device, where the pack has such a kernel. {@code
 * hashes} has the honest way to compute the hash, and any others.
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
  public static final int WHOLE_PPM = 1_000_000;
  public static final int MIN_BATCH = 512;

  /** The cap on a batch, unless the pack's {@code max_batch} says otherwise. */
  public static final int MAX_BATCH = 1 << 24;

  public static final int HIGHEST_MAX_BATCH = 1 << 30;

  /** How the nonces of a batch are handed to the device. */
  public enum Batching {
    /** All at once, in whole warps of 32 nonces. */
    WHOLE_WARPS,
    /** In rounds of as many hashes as the device's memory holds, which may be any number. */
    ROUNDS
  }

  /** A set-up kernel over that many items. {@code title} says what it builds. */
  public record SetupKernel(String title, Invocation invocation, Expression items) {
    public boolean takesSlices() {
      return invocation.variables().anyMatch(Variable.FIRST::equals);
    }
  }

  /** Returns the recipe of kernels that keep every convention of docs/packs.md. */
  public static Recipe withEveryGuarantee(
      MemoryKind memory,
      List<Storage> buffers,
      List<SetupKernel> setup,
      @Nullable Invocation check,
      Map<Role, Pipeline> hashes,
      ResultLayout result) {
    Set<Guarantee> all = EnumSet.allOf(Guarantee.class);
    return new Recipe(
        memory,
        Batching.WHOLE_WARPS,
        buffers,
        setup,
        check,
        hashes,
        result,
        MIN_BATCH,
        MAX_BATCH,
        all);
  }

  public Pipeline hash(Role role) {
    return requireNonNull(hashes.get(role), role::name);
  }

  public Pipeline honest() {
    return hash(Role.HONEST);
  }

  /**
   * Returns the nonces that are hashed and checked together. Every launch starts at a multiple of
   * it.
   */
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

  /** The set-up kernels and the check. */
  public List<Invocation> fillKernels() {
    return Stream.concat(setup.stream().map(SetupKernel::invocation), Stream.ofNullable(check))
        .toList();
  }

  /** Fails unless some batch within the bounds is made of whole groups under a shape's settings. */
  public void requireABatch(Pipeline kernels, Scope shape) {
    int unit = batching == Batching.ROUNDS ? 1 : kernels.noncesPerGroup(shape);
    // A warp's digests can be gathered from several launches, but its hits cannot.
    int multiple =
        result instanceof ResultLayout.Digest
                && (kernels.fixedBatch() > 0 || maxBatch < Invocation.wholeWarps(unit))
            ? unit
            : Invocation.wholeWarps(unit);
    if (maxBatch / multiple * multiple < minBatch) {
      throw new BadInputException(
          kernels.last().origin()
              + " needs batches that are a multiple of "
              + multiple
              + (kernels.fixedBatch() > 0
                  ? ", but batch is "
                      + maxBatch
                      + ". Make it "
                      + Math.ceilDiv(maxBatch, multiple) * multiple
                      + "."
                  : ", but there is none from min_batch "
                      + minBatch
                      + " to max_batch "
                      + maxBatch
                      + ". Raise max_batch to "
                      + Math.ceilDiv(minBatch, multiple) * multiple
                      + "."));
    }
  }

  public boolean guarantees(Guarantee guarantee) {
    return guarantees.contains(guarantee);
  }

  public Optional<Storage> buffer(String name) {
    return buffers.stream().filter(buffer -> buffer.name().equals(name)).findFirst();
  }

  /**
   * Returns the buffers of those names. A buffer of digests is the host's, and is not among them.
   */
  public List<Storage> buffersNamed(Collection<String> names) {
    return names.stream().flatMap(name -> buffer(name).stream()).toList();
  }

  public boolean readsAStoredPart(Pipeline kernel) {
    return buffersNamed(kernel.buffers()).stream().anyMatch(Storage::isStoredPart);
  }

  /** Returns every variable that the launch depends on, directly or through one of its buffers. */
  public Set<Variable> variables(Invocation invocation) {
    return Stream.concat(
            invocation.variables(),
            invocation.buffers().stream()
                .flatMap(name -> buffer(name).stream())
                .flatMap(Storage::variables))
        .collect(Collectors.toSet());
  }

  /** How many set-up kernels come before the first that depends on one of the variables. */
  public int setupFreeOf(Variable... changing) {
    return (int)
        setup.stream()
            .takeWhile(
                each ->
                    Stream.of(changing)
                        .noneMatch(
                            variable ->
                                each.items().variables().contains(variable)
                                    || variables(each.invocation()).contains(variable)))
            .count();
  }

  public int setupFreeOfTheDataset() {
    return setupFreeOf(Variable.DATASET_MIB, Variable.DATASET_BYTES);
  }

  /** Counts the set-up kernels that must run first. An inline kernel needs no dataset. */
  public int setupBefore(Pipeline kernel) {
    int early = setupFreeOfTheDataset();
    boolean needsLater =
        guarantees(Guarantee.SEPARATE_DATASET)
            ? kernel.buffers().contains(DATASET)
            : kernel.equals(honest())
                || setup.stream()
                    .skip(early)
                    .flatMap(each -> each.invocation().buffers().stream())
                    .filter(kernel.buffers()::contains)
                    .flatMap(name -> buffer(name).stream())
                    .anyMatch(shared -> shared.content() instanceof Storage.Zeroed);
    return needsLater ? setup.size() : early;
  }
}
