package gpubench.family.ethash;

import gpubench.recipe.Algorithm;
import gpubench.recipe.Expression;
import gpubench.recipe.Invocation;
import gpubench.recipe.Memory;
import gpubench.recipe.Operand;
import gpubench.recipe.Order;
import gpubench.recipe.Pipeline;
import gpubench.recipe.Recipe;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.recipe.Storage;
import gpubench.recipe.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The entry points of kernels/ethash, and of kernels/kawpow, which builds on them. */
public final class EpochRecipe {
  private static final int PARTS = 8;
  private static final String PREFIX = "prefix";
  private static final Operand RESULT = Operand.buffer(Result.BUFFER);

  private EpochRecipe() {}

  /** The hash kernels also take a copy of the dataset's first {@code prefixBytes}, if any. */
  public static Recipe of(EpochAlgorithm algorithm, int prefixBytes) {
    Storage dataset =
        new Storage(Recipe.DATASET, Expression.of("dataset_bytes"), new Storage.Zeroed(), PARTS);
    List<Operand> stored =
        Stream.concat(dataset.everyPart(), Stream.of(Value.u32("part_shift"))).toList();
    List<Operand> cache =
        Stream.concat(Stream.of(Operand.buffer(Recipe.CACHE)), modulus("cache_bytes / 64").stream())
            .toList();
    List<Operand> first = List.of(Value.u32("first"));
    List<Operand> job =
        Stream.concat(
                modulus("dataset_bytes / " + algorithm.reads().bytes()).stream(),
                Stream.of(
                    new Value.Header(0, Algorithm.HEADER_BYTES, Order.BIG), Value.u64("nonce")))
            .toList();

    List<Storage> buffers =
        new ArrayList<>(
            List.of(
                new Storage(
                    Recipe.CACHE,
                    Expression.of("cache_bytes"),
                    new Storage.Cache(algorithm, true),
                    1),
                dataset));
    List<Recipe.SetupKernel> setup = new ArrayList<>();
    List<Operand> leading = new ArrayList<>(List.of(RESULT));
    if (prefixBytes > 0) {
      buffers.add(Storage.zeroed(PREFIX, String.valueOf(prefixBytes)));
      leading.add(Operand.buffer(PREFIX));
      List<Operand> unsplit =
          Stream.concat(
                  Collections.nCopies(PARTS, Operand.buffer(PREFIX)).stream(),
                  Stream.of(Value.u32("31")))
              .toList();
      setup.add(
          new Recipe.SetupKernel(
              "dataset's start",
              invocation("fill_dataset", List.of(unsplit, cache, first)),
              Expression.of(prefixBytes / 64)));
    }
    setup.add(
        new Recipe.SetupKernel(
            Recipe.DATASET,
            invocation("fill_dataset", List.of(stored, cache, first)),
            Expression.of("dataset_bytes / 64")));
    int digestBytes = algorithm.hashBytes() + algorithm.mixBytes();
    return Recipe.withEveryGuarantee(
        Memory.SHARED_DATASET,
        buffers,
        setup,
        invocation("check_dataset", List.of(List.of(RESULT), stored, cache, first)),
        Map.of(
            Role.HONEST,
            Pipeline.of(invocation("hash_nonces", List.of(leading, stored, job))),
            Role.INLINE,
            Pipeline.of(invocation("hash_nonces", List.of(leading, cache, job)))),
        new Result.Digest(digestBytes, digestBytes, Order.BIG));
  }

  // A binary with the divisor compiled in could be gated at only one size.
  private static List<Operand> modulus(String divisor) {
    return List.of(Value.u32(divisor), Value.u32("0xffffffff / (" + divisor + ")"));
  }

  private static Invocation invocation(String entry, List<List<Operand>> arguments) {
    return Invocation.of(entry, arguments.stream().flatMap(List::stream));
  }
}
