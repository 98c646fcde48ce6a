package gpubench.family.custom;

import gpubench.pack.Shape;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Value;
import gpubench.pack.recipe.Variable;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tries a recipe at each batch and dataset size, to find early where a number outgrows its place.
 */
final class SizeLimit {
  private static final int MOST_GROUPS_ON_A_LATER_AXIS = 65535;
  private static final int MEMORY_BITS = 30;

  private final HashDescription described;
  private final Shape shape;
  private final Recipe recipe;

  /**
   * Fails if the pack's own size does not suit. A cap that the manifest leaves open is lowered
   * until it does.
   */
  SizeLimit(HashDescription described, Recipe declared, Shape shape, boolean capIsGiven) {
    this.described = described;
    this.shape = shape;
    recipe =
        IntStream.iterate(declared.maxBatch(), cap -> !capIsGiven && cap > 0, cap -> cap / 2)
            .mapToObj(declared::withMaxBatch)
            .filter(capped -> suits(capped, described.datasetMib()))
            .findFirst()
            .orElse(declared);
    evaluate(recipe, described.datasetMib());
  }

  Recipe recipe() {
    return recipe;
  }

  /**
   * Returns the largest size that suits every expression, or 0 if the hash is never told the size.
   */
  int largestMib() {
    // A kernel that has the size written into its source would read past a smaller buffer.
    Stream<Variable> inBuffers =
        recipe.honest().buffers().stream()
            .flatMap(name -> recipe.buffer(name).stream())
            .flatMap(Storage::contentVariables);
    if (!Variable.anyIsTheDatasetSize(
        Stream.concat(recipe.honest().stages().stream().flatMap(Invocation::variables), inBuffers)
            .collect(Collectors.toSet()))) {
      return 0;
    }
    Algorithm reference = described.reference();
    int good = described.datasetMib();
    for (int bad =
            (reference == null ? CustomFamily.MAX_DATASET_MIB : reference.maxDatasetMib()) + 1;
        bad - good > 1; ) {
      int middle = (good + bad) / 2;
      if (suits(recipe, middle)) {
        good = middle;
      } else {
        bad = middle;
      }
    }
    return good;
  }

  private boolean suits(Recipe tried, int mib) {
    try {
      evaluate(tried, mib);
      return true;
    } catch (BenchException tooLarge) {
      return false;
    }
  }

  private void evaluate(Recipe tried, int mib) {
    Scope scope = shape.in(described.trial(mib, tried.maxBatch(), tried.result().hashBytes()));
    for (Storage buffer : tried.buffers()) {
      buffer.bytes().requireFits(scope, Expression.SIZE_BITS);
      if (buffer.content() instanceof Storage.Data data) {
        data.value().requireFits(scope);
      }
    }
    for (Pipeline hash : tried.hashes().values()) {
      tried.requireABatch(hash, shape.settings());
      for (Invocation kernel : hash.stages()) {
        evaluate(tried, kernel, scope.with(Variable.LOOP, 0));
        evaluate(tried, kernel, scope.with(Variable.LOOP, kernel.repeat() - 1));
        requireAGrid(kernel, scope, tried.maxBatch());
      }
    }
    for (Recipe.SetupKernel kernel : tried.setup()) {
      BigInteger items =
          kernel
              .items()
              .value(scope, kernel.takesSlices() ? Expression.SIZE_BITS : Integer.SIZE - 1);
      evaluate(
          tried,
          kernel.invocation(),
          scope.with(Variable.FIRST, items.subtract(BigInteger.ONE).max(BigInteger.ZERO)));
    }
  }

  private void requireAGrid(Invocation kernel, Scope scope, int count) {
    List<Long> groups = kernel.geometry().groups(scope, count);
    long threads = groups.getFirst() * kernel.geometry().groupSizes(scope).getFirst();
    if (threads > 1L << Integer.SIZE
        || groups.getFirst() > Integer.MAX_VALUE
        || groups.stream().skip(1).anyMatch(along -> along > MOST_GROUPS_ON_A_LATER_AXIS)) {
      throw new BadInputException(
          "%s takes %s groups for %s nonces, but a launch has at most 2^32 threads on its first"
              + " axis, and %s groups on the others. Lower the batch.",
          kernel.origin(), groups, count, MOST_GROUPS_ON_A_LATER_AXIS);
    }
  }

  private static void evaluate(Recipe tried, Invocation kernel, Scope launch) {
    Geometry geometry = kernel.geometry();
    if (geometry.groupThreads(launch) > Shape.MAX_SIZE) {
      throw new BadInputException(
          "%s has groups of %s threads. Make its group_size at most %s in all.",
          kernel.origin(), geometry.groupThreads(launch), Shape.MAX_SIZE);
    }
    Scope scope = geometry.within(launch);
    geometry.offset().forEach(axis -> axis.requireFits(scope, Long.SIZE));
    Optional.ofNullable(geometry.sharedBytes())
        .ifPresent(bytes -> bytes.requireFits(scope, MEMORY_BITS));
    kernel
        .operands()
        .forEach(
            operand -> {
              if (operand instanceof Value value) {
                value.requireFits(scope);
              } else if (operand instanceof Operand.Local local) {
                local.bytes().requireFits(scope, MEMORY_BITS);
              } else if (operand instanceof Operand.Contents part) {
                boolean built =
                    tried.setup().stream()
                        .anyMatch(
                            setup ->
                                setup
                                    .invocation()
                                    .operands()
                                    .anyMatch(Operand.buffer(part.name())::equals));
                if (!built
                    || tried.buffer(part.name()).orElseThrow().bytes().size(scope)
                        < part.from() + part.length()) {
                  throw new BadInputException(
                      "%s takes the contents of %s up to byte %s. Make that buffer so large, and"
                          + " let a set-up kernel write it.",
                      kernel.origin(), part.name(), part.from() + part.length());
                }
              }
            });
  }
}
