package gpubench.custom;

import gpubench.BenchException;
import gpubench.recipe.Invocation;
import gpubench.recipe.Recipe;
import gpubench.recipe.Scope;
import gpubench.recipe.Storage;
import gpubench.recipe.Value;
import gpubench.recipe.Variable;
import java.math.BigInteger;
import java.util.stream.Stream;

/**
 * Tries a recipe's expressions at each dataset size, so that a number that outgrows its argument
 * shows before a run.
 */
record SizeLimit(Subject subject, Recipe recipe) {
  /**
   * The largest size up to {@code most} that suits every expression, or 0 if the kernels never
   * learn the size. Fails if the pack's own does not.
   */
  int largestMib(int most) {
    evaluate(subject.datasetMib());
    boolean resizable =
        Variable.anyIsTheDatasetSize(recipe.variables(recipe.honest()))
            || recipe.stepsFreeOfTheDataset() < recipe.setup().size();
    int good = subject.datasetMib();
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
    Scope scope = subject.trial(mib, recipe.maxBatch(), recipe.result().hashBytes());
    for (Storage buffer : recipe.buffers()) {
      var _ = buffer.bytes().size(scope);
      if (buffer.content() instanceof Storage.Data data) {
        var _ = data.value().bytes(scope);
      }
    }
    Stream.concat(Stream.of(recipe.honest()), Stream.ofNullable(recipe.inline()))
        .forEach(kernel -> evaluate(kernel, scope));
    for (Recipe.Step step : recipe.setup()) {
      BigInteger items = step.items().value(scope, step.takesSlices() ? 48 : Integer.SIZE - 1);
      evaluate(
          step.invocation(),
          scope.with(Variable.FIRST, items.subtract(BigInteger.ONE).max(BigInteger.ZERO)));
    }
  }

  private static void evaluate(Invocation kernel, Scope scope) {
    var _ = kernel.globalOffset().value(scope, Long.SIZE);
    kernel
        .operands()
        .filter(Value.class::isInstance)
        .forEach(value -> ((Value) value).bytes(scope));
  }
}
