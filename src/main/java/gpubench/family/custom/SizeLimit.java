package gpubench.family.custom;

import gpubench.BenchException;
import gpubench.pack.Shape;
import gpubench.recipe.Expression;
import gpubench.recipe.Invocation;
import gpubench.recipe.Recipe;
import gpubench.recipe.Scope;
import gpubench.recipe.Storage;
import gpubench.recipe.Value;
import gpubench.recipe.Variable;
import java.math.BigInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tries a recipe at each dataset size, to find a number that outgrows its argument early. */
record SizeLimit(HashDescription described, Recipe recipe, Shape shape) {
  /**
   * The largest size up to {@code most} that suits every expression, or 0 if the hash kernel is
   * never told the size. Fails if the pack's own does not.
   */
  int largestMib(int most) {
    recipe.requireABatchOf(shape.groupSize() * shape.noncesPerThread());
    evaluate(described.datasetMib());
    // A kernel with the size compiled in would read past a smaller buffer.
    Stream<Variable> inBuffers =
        recipe.honest().buffers().stream()
            .flatMap(name -> recipe.buffer(name).stream())
            .flatMap(Storage::contentVariables);
    boolean resizable =
        Variable.anyIsTheDatasetSize(
            Stream.concat(recipe.honest().last().variables(), inBuffers)
                .collect(Collectors.toSet()));
    int good = described.datasetMib();
    for (int bad = most + 1; resizable && bad - good > 1; ) {
      int middle = (good + bad) / 2;
      try {
        evaluate(middle);
        good = middle;
      } catch (BenchException tooLarge) {
        bad = middle;
      }
    }
    return resizable ? good : 0;
  }

  private void evaluate(int mib) {
    Scope scope = described.trial(mib, recipe.maxBatch(), recipe.result().hashBytes());
    for (Storage buffer : recipe.buffers()) {
      buffer.bytes().requireFits(scope, Expression.SIZE_BITS);
      if (buffer.content() instanceof Storage.Data data) {
        data.value().requireFits(scope);
      }
    }
    recipe.hashes().values().stream()
        .flatMap(hash -> hash.stages().stream())
        .forEach(kernel -> evaluate(kernel, scope));
    for (Recipe.SetupKernel kernel : recipe.setup()) {
      BigInteger items = kernel.items().value(scope, kernel.takesSlices() ? 48 : Integer.SIZE - 1);
      evaluate(
          kernel.invocation(),
          scope.with(Variable.FIRST, items.subtract(BigInteger.ONE).max(BigInteger.ZERO)));
    }
  }

  private void evaluate(Invocation kernel, Scope launch) {
    Scope scope =
        launch
            .with(Variable.GROUP_SIZE, kernel.groupSize(shape.groupSize()))
            .with(Variable.NONCES_PER_THREAD, shape.noncesPerThread());
    kernel.globalOffset().requireFits(scope, Long.SIZE);
    kernel
        .operands()
        .filter(Value.class::isInstance)
        .forEach(value -> ((Value) value).requireFits(scope));
  }
}
