package gpubench.family.custom;

import gpubench.pack.Shape;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the batches and dataset sizes at which a custom recipe still works. It evaluates every
 * expression for the largest launch, so that a number which overflows its argument, or a grid that
 * no device can launch, is reported before a card has been rented.
 */
record SizeLimit(CustomHash hash, Shape shape) {
  private static final int MOST_GROUPS_ON_A_LATER_AXIS = 65535;
  private static final int MEMORY_BITS = 30;

  /**
   * Returns a recipe that works at the pack's own size, or fails. Unless the manifest gives the
   * largest batch, that is halved as often as necessary.
   */
  Recipe withFittingBatch(Recipe declared, boolean maxBatchIsGiven) {
    for (int cap = declared.maxBatch(); !maxBatchIsGiven && cap > 0; cap /= 2) {
      if (works(declared.withMaxBatch(cap), hash.datasetMib)) {
        return declared.withMaxBatch(cap);
      }
    }
    check(declared, hash.datasetMib);
    return declared;
  }

  /** Returns the largest dataset that works, or 0 if the hash kernel is never told the size. */
  int largestMib(Recipe recipe) {
    Set<Variable> given = new HashSet<>();
    recipe.honest().stages().forEach(stage -> stage.variables().forEach(given::add));
    for (Storage buffer : recipe.buffersNamed(recipe.honest().buffers())) {
      buffer.contentVariables().forEach(given::add);
    }
    if (!Variable.anyIsTheDatasetSize(given)) {
      // A kernel that has the size written into its source would read past a smaller buffer.
      return 0;
    }
    int good = hash.datasetMib;
    int bad =
        1 + (hash.reference == null ? CustomHash.MAX_DATASET_MIB : hash.reference.maxDatasetMib());
    while (bad - good > 1) {
      int middle = (good + bad) / 2;
      if (works(recipe, middle)) {
        good = middle;
      } else {
        bad = middle;
      }
    }
    return good;
  }

  private boolean works(Recipe recipe, int mib) {
    try {
      check(recipe, mib);
      return true;
    } catch (BenchException _) {
      return false;
    }
  }

  private void check(Recipe recipe, int mib) {
    Scope scope = shape.in(hash.largestLaunch(mib, recipe.maxBatch(), recipe.result().hashBytes()));
    for (Storage buffer : recipe.buffers()) {
      buffer.bytes().requireFits(scope, Expression.SIZE_BITS);
      if (buffer.content() instanceof Storage.Data data) {
        data.value().requireFits(scope);
      }
    }
    for (Pipeline kernels : recipe.hashes().values()) {
      recipe.requireABatch(kernels, shape.settings());
      for (Invocation kernel : kernels.stages()) {
        checkLaunch(recipe, kernel, scope.with(Variable.LOOP, 0));
        checkLaunch(recipe, kernel, scope.with(Variable.LOOP, kernel.repeat() - 1));
        checkGrid(kernel, scope, recipe.maxBatch());
      }
    }
    for (Recipe.SetupKernel kernel : recipe.setup()) {
      int bits = recipe.takesSlices(kernel) ? Expression.SIZE_BITS : Integer.SIZE - 1;
      long lastItem = Math.max(0, kernel.items().value(scope, bits).longValue() - 1);
      checkLaunch(recipe, kernel.invocation(), scope.with(Variable.FIRST, lastItem));
    }
  }

  private static void checkGrid(Invocation kernel, Scope scope, int count) {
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

  private static void checkLaunch(Recipe recipe, Invocation kernel, Scope launch) {
    Geometry geometry = kernel.geometry();
    if (geometry.groupThreads(launch) > Shape.MAX_SIZE) {
      throw new BadInputException(
          "%s has groups of %s threads. Make its group_size at most %s in all.",
          kernel.origin(), geometry.groupThreads(launch), Shape.MAX_SIZE);
    }
    Scope scope = geometry.within(launch);
    geometry.offset().forEach(axis -> axis.requireFits(scope, Long.SIZE));
    if (geometry.sharedBytes() != null) {
      geometry.sharedBytes().requireFits(scope, MEMORY_BITS);
    }
    for (Operand operand : kernel.operands().toList()) {
      if (operand instanceof Value value) {
        value.requireFits(scope);
      } else if (operand instanceof Operand.Local local) {
        local.bytes().requireFits(scope, MEMORY_BITS);
      } else if (operand instanceof Operand.Contents part && !isWritten(part, recipe, scope)) {
        throw new BadInputException(
            "%s takes the contents of %s up to byte %s. Make that buffer so large, and let a set-up"
                + " kernel write it.",
            kernel.origin(), part.name(), part.from() + part.length());
      }
    }
  }

  /** Whether a set-up kernel is given the buffer, and the buffer is large enough for that part. */
  private static boolean isWritten(Operand.Contents part, Recipe recipe, Scope scope) {
    Operand buffer = Operand.buffer(part.name());
    return recipe.setup().stream()
            .anyMatch(each -> each.invocation().operands().anyMatch(buffer::equals))
        && recipe.buffer(part.name()).orElseThrow().bytes().size(scope)
            >= part.from() + part.length();
  }
}
