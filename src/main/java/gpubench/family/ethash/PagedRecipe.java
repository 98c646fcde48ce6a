package gpubench.family.ethash;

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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The entry points of kernels/ethash, and of the families that build on them. */
public final class PagedRecipe {

  private static final String PREFIX = "prefix";
  private static final Operand RESULT = Operand.buffer(ResultLayout.BUFFER);

  private PagedRecipe() {}

  /** The hash kernels also take a copy of the dataset's first {@code prefixBytes}, if any. */
  public static Recipe of(PagedAlgorithm algorithm, int prefixBytes) {
    Storage dataset = Storage.inParts(Recipe.DATASET, Expression.of("dataset_bytes"));
    Storage part = dataset.storedPart(Recipe.STORED);
    List<Operand> stored = dataset.everyPart();
    List<Operand> cache =
        Stream.concat(
                Stream.of(Operand.buffer(Recipe.CACHE)), Value.modulus("cache_bytes / 64").stream())
            .toList();
    List<Operand> first = List.of(Value.u32("first"));
    List<Operand> job =
        Stream.concat(
                Value.modulus("dataset_bytes / " + algorithm.reads().bytes()).stream(),
                Stream.of(
                    new Value.Header(0, algorithm.headerBytes(), Order.BIG), Value.u64("nonce")))
            .toList();

    List<Storage> buffers =
        new ArrayList<>(
            List.of(
                new Storage(
                    Recipe.CACHE,
                    Expression.of("cache_bytes"),
                    new Storage.CacheTable(algorithm, true),
                    1),
                dataset,
                part));
    List<Recipe.SetupKernel> setup = new ArrayList<>();
    List<Operand> leading = new ArrayList<>(List.of(RESULT));
    if (prefixBytes > 0) {
      buffers.add(Storage.zeroed(PREFIX, String.valueOf(prefixBytes)));
      leading.add(Operand.buffer(PREFIX));
      List<Operand> unsplit =
          Stream.concat(
                  Collections.nCopies(dataset.parts(), Operand.buffer(PREFIX)).stream(),
                  Stream.of(Value.u32("31")))
              .toList();
      setup.add(
          new Recipe.SetupKernel(
              "dataset's start",
              Invocation.of("fill_dataset", List.of(unsplit, cache, first)),
              Expression.of(prefixBytes / 64)));
    }
    setup.add(
        new Recipe.SetupKernel(
            Recipe.DATASET,
            Invocation.of("fill_dataset", List.of(stored, cache, first)),
            Expression.of("dataset_bytes / 64")));
    int digestBytes = algorithm.hashBytes() + algorithm.mixBytes();
    return Recipe.withEveryGuarantee(
        MemoryKind.SHARED_DATASET,
        buffers,
        setup,
        Invocation.of("check_dataset", List.of(List.of(RESULT), stored, cache, first)),
        Map.of(
            Role.HONEST,
            Pipeline.of(Invocation.of("hash_nonces", List.of(leading, stored, job))),
            Role.INLINE,
            Pipeline.of(Invocation.of("hash_nonces", List.of(leading, cache, job))),
            Role.PARTIAL,
            Pipeline.of(
                Invocation.of(
                    "hash_nonces",
                    List.of(
                        leading,
                        part.everyPart(),
                        List.of(part.countOf(algorithm.reads().bytes())),
                        cache,
                        job)))),
        new ResultLayout.Digest(digestBytes, digestBytes, Order.BIG));
  }
}
