package gpubench.family.warpmix;

import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Value;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The entry points of kernels/warpmix. */
final class WarpmixRecipe {
  private static final Operand RESULT = Operand.buffer(ResultLayout.BUFFER);
  private static final Operand CACHE = Operand.buffer(Recipe.CACHE);
  private static final Operand DATASET = Operand.buffer(Recipe.DATASET);
  private static final Operand CACHE_LINES = Value.u32("cache_bytes / 64");
  private static final Operand FIRST = Value.u32("first");

  private WarpmixRecipe() {}

  static Recipe of(Warpmix parameters) {
    Recipe.SetupKernel fillCache =
        new Recipe.SetupKernel(
            Recipe.CACHE,
            Invocation.of("fill_cache", Stream.of(CACHE, FIRST)),
            Expression.of("cache_bytes / 4096"));
    Recipe.SetupKernel fillDataset =
        new Recipe.SetupKernel(
            Recipe.DATASET,
            Invocation.of("fill_dataset", Stream.of(DATASET, CACHE, CACHE_LINES, FIRST)),
            Expression.of("dataset_bytes / 64"));
    // With no cache the kernels still take one, and do not read it.
    Storage cache =
        parameters.hasCache()
            ? new Storage(
                Recipe.CACHE,
                Expression.of("cache_bytes"),
                new Storage.CacheTable(parameters, false),
                1)
            : Storage.zeroed(Recipe.CACHE, "64");
    Storage dataset = Storage.zeroed(Recipe.DATASET, "dataset_bytes");
    Storage stored = dataset.storedPart(Recipe.STORED);
    return Recipe.withEveryGuarantee(
        MemoryKind.SHARED_DATASET,
        List.of(cache, dataset, stored),
        parameters.hasCache() ? List.of(fillCache, fillDataset) : List.of(fillDataset),
        Invocation.of("check_dataset", Stream.of(RESULT, DATASET, CACHE, CACHE_LINES, FIRST)),
        Map.of(
            Role.HONEST,
            hash(DATASET),
            Role.INLINE,
            hash(CACHE),
            Role.PARTIAL,
            hash(Operand.buffer(Recipe.STORED), stored.countOf(Integer.BYTES), CACHE)),
        new ResultLayout.Digest(Long.BYTES, Long.BYTES, Order.LITTLE));
  }

  private static Pipeline hash(Operand... tables) {
    return Pipeline.of(
        Invocation.of(
            "hash_nonces",
            List.of(
                List.of(RESULT),
                List.of(tables),
                List.of(
                    Value.u32("dataset_bytes / 4"),
                    CACHE_LINES,
                    new Value.Header(0, Algorithm.HEADER_BYTES, Order.BIG),
                    Value.u64("nonce")))));
  }
}
