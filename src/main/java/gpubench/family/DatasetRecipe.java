package gpubench.family;

import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * The launches that the kernels of Ethash, KawPow, FishHash and Autolykos have in common. One
 * kernel fills the dataset in 64-byte items and one checks it. The hash kernel comes in three
 * forms, which read the dataset, recompute it, or read a stored part and recompute the rest.
 */
public final class DatasetRecipe {
  private static final String PREFIX = "prefix";

  private DatasetRecipe() {}

  /**
   * Returns the recipe for one algorithm.
   *
   * @param itemInputs the kernel arguments from which a dataset item is computed
   * @param prefixBytes how much of the dataset's start the hash kernels also get in a buffer of its
   *     own
   */
  public static Recipe of(BuiltInAlgorithm algorithm, List<Operand> itemInputs, int prefixBytes) {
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
      // The fill kernel takes a dataset in parts. With a part shift of 31, all items lie in the
      // first.
      List<Operand> parts = Collections.nCopies(dataset.parts(), Operand.buffer(PREFIX));
      List<Operand> shift = List.of(Value.u32("31"));
      Invocation fill = Invocation.of("fill_dataset", List.of(parts, shift, itemInputs, first));
      setup.add(new Recipe.SetupKernel("dataset's start", fill, Expression.of(prefixBytes / 64)));
    }
    List<Operand> whole = dataset.everyPart();
    Invocation fill = Invocation.of("fill_dataset", List.of(whole, itemInputs, first));
    Expression items = Expression.of("round_up(dataset_bytes, 64) / 64");
    setup.add(new Recipe.SetupKernel(Recipe.DATASET, fill, items));

    int readBytes = algorithm.reads().bytes();
    List<Operand> job = new ArrayList<>(Value.modulus("dataset_bytes / " + readBytes));
    job.add(new Value.Header(0, algorithm.headerBytes(), Order.BIG));
    job.add(Value.u64("nonce"));
    List<Operand> storedReads = List.of(part.countOf(readBytes));
    int digestBytes = algorithm.hashBytes() + algorithm.mixBytes();
    return Recipe.withEveryGuarantee(
        MemoryKind.SHARED_DATASET,
        buffers,
        setup,
        Invocation.of("check_dataset", List.of(result, whole, itemInputs, first)),
        Map.of(
            Role.HONEST, hash(List.of(leading, whole, job)),
            Role.INLINE, hash(List.of(leading, itemInputs, job)),
            Role.PARTIAL, hash(List.of(leading, part.everyPart(), storedReads, itemInputs, job))),
        new ResultLayout.Digest(digestBytes, digestBytes, Order.BIG));
  }

  private static Pipeline hash(List<List<Operand>> arguments) {
    return Pipeline.of(Invocation.of("hash_nonces", arguments));
  }
}
