package gpubench.family;

import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The two ways of launching kernels that several families share. */
public final class Recipes {
  private static final String PREFIX = "prefix";
  private static final String HASH = "hash_nonces";

  private Recipes() {}

  /**
   * Returns the recipe of Ethash, KawPow, FishHash or Autolykos. One kernel fills the dataset in
   * 64-byte items and one checks it. The hash kernel comes in three forms, which read the dataset,
   * recompute it, or read a stored part and recompute the rest.
   *
   * @param itemInputs the kernel arguments from which a dataset item is computed
   * @param prefixBytes how much of the dataset's start the hash kernels also get in a buffer of its
   *     own
   */
  public static Recipe forDataset(
      BuiltInAlgorithm algorithm, List<Operand> itemInputs, int prefixBytes) {
    List<Storage> buffers = new ArrayList<>();
    if (algorithm.cacheBytes() > 0) {
      Storage.Content table = new Storage.CacheTable(algorithm, true);
      buffers.add(new Storage(Recipe.CACHE, Expression.of("cache_bytes"), table, 1));
    }
    Storage dataset = Storage.inParts(Recipe.DATASET, Expression.of("round_up(dataset_bytes, 64)"));
    Storage part = dataset.storedPart(Recipe.STORED);
    buffers.addAll(List.of(dataset, part));

    List<Operand> result = List.of(Operand.buffer(ResultLayout.BUFFER));
    List<Operand> leading = new ArrayList<>(result);
    List<Operand> first = List.of(Value.u32("first"));
    List<Recipe.SetupKernel> setup = new ArrayList<>();
    if (prefixBytes > 0) {
      buffers.add(Storage.zeroed(PREFIX, String.valueOf(prefixBytes)));
      leading.add(Operand.buffer(PREFIX));
      // The fill kernel takes a dataset in parts. A part shift of 31 puts all items in the first.
      List<Operand> parts = Collections.nCopies(dataset.parts(), Operand.buffer(PREFIX));
      List<Operand> shift = List.of(Value.u32("31"));
      Invocation fill = Invocation.of("fill_dataset", parts, shift, itemInputs, first);
      setup.add(new Recipe.SetupKernel("dataset's start", fill, Expression.of(prefixBytes / 64)));
    }
    List<Operand> whole = dataset.everyPart();
    Invocation fill = Invocation.of("fill_dataset", whole, itemInputs, first);
    Expression items = Expression.of("round_up(dataset_bytes, 64) / 64");
    setup.add(new Recipe.SetupKernel(Recipe.DATASET, fill, items));

    int readBytes = algorithm.reads().bytes();
    List<Operand> job = new ArrayList<>(Value.modulus("dataset_bytes / " + readBytes));
    job.add(new Value.Header(0, algorithm.headerBytes(), Order.BIG));
    job.add(Value.u64("nonce"));
    List<Operand> storedReads = List.of(part.countOf(readBytes));
    Pipeline honest = Pipeline.of(Invocation.of(HASH, leading, whole, job));
    Pipeline inline = Pipeline.of(Invocation.of(HASH, leading, itemInputs, job));
    Pipeline partial =
        Pipeline.of(Invocation.of(HASH, leading, part.everyPart(), storedReads, itemInputs, job));
    int digestBytes = algorithm.hashBytes() + algorithm.mixBytes();
    return Recipe.withEveryGuarantee(
        MemoryKind.SHARED_DATASET,
        buffers,
        setup,
        Invocation.of("check_dataset", result, whole, itemInputs, first),
        Map.of(Role.HONEST, honest, Role.INLINE, inline, Role.PARTIAL, partial),
        new ResultLayout.Digest(digestBytes, digestBytes, Order.BIG));
  }

  /**
   * Returns the recipe of a hash that fills its own memory, which has three kernels. One starts the
   * hash, one mixes its memory in {@code loops} passes of {@code steps} steps each, and one
   * finishes it.
   *
   * @param others further buffers, which only the mixing kernel takes
   * @param size the argument that tells the kernels how large a hash is
   */
  static Recipe forOwnMemory(
      Expression bytesEach,
      List<Storage> others,
      Value size,
      Expression startThreads,
      Expression mixThreads,
      int loops,
      Expression steps) {
    Storage memory = Storage.inParts(Recipe.HASH_MEMORY, bytesEach.times(Expression.of("count")));
    List<Operand> shared = new ArrayList<>(memory.everyPart());
    shared.addAll(List.of(new Value.Numeric(bytesEach, Long.BYTES, Order.LITTLE), size));
    Value header = new Value.Header(0, Algorithm.HEADER_BYTES, Order.BIG);
    List<Operand> buffers = others.stream().map(Storage::name).map(Operand::buffer).toList();
    List<Operand> slice =
        List.of(Value.u32("loop"), Value.u32("first_step"), Value.u32("end_step"));
    List<Operand> result = List.of(Operand.buffer(ResultLayout.BUFFER));
    Invocation start = Invocation.of("start_hashes", shared, List.of(header, Value.u64("nonce")));
    Invocation mix = Invocation.of("mix_memory", shared, buffers, slice).inSteps(loops, steps);
    Invocation finish =
        Invocation.of("finish_hashes", result, shared, List.of(Value.u32("first_place")));
    Pipeline hash =
        Pipeline.of(start.on(startThreads), mix.on(mixThreads), finish.on(Expression.of("count")));
    return new Recipe(
        MemoryKind.PER_HASH,
        Recipe.Batching.ROUNDS,
        Stream.concat(Stream.of(memory), others.stream()).toList(),
        List.of(),
        null,
        Map.of(Role.HONEST, hash),
        new ResultLayout.Digest(32, 32, Order.BIG),
        1,
        Recipe.MAX_BATCH,
        Set.of(Guarantee.KNOWN_ARGUMENTS, Guarantee.STOPS_AT_COUNT, Guarantee.CLEAN_SETUP));
  }
}
