package gpubench.pack.recipe;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/**
 * The kernels, or stages, that run one after another to hash a batch. If {@code fixedBatch} is not
 * 0, every batch must have exactly that many nonces.
 */
public record Pipeline(List<Invocation> stages, int fixedBatch) {

  public static Pipeline of(Invocation... stages) {
    return new Pipeline(List.of(stages), 0);
  }

  /** Returns the fewest nonces that make whole groups in every stage, under a shape's settings. */
  public int noncesPerGroup(Scope shape) {
    return stages.stream()
        .map(stage -> stage.geometry().unit(shape))
        .reduce(BigInteger.ONE, Geometry::leastCommonMultiple)
        .min(BigInteger.valueOf(Recipe.HIGHEST_MAX_BATCH))
        .intValue();
  }

  /** Returns the stage that runs in steps, if one does. */
  public Optional<Invocation> stepped() {
    return stages.stream().filter(stage -> stage.steps() != null).findFirst();
  }

  public boolean isOneLaunch() {
    return stages.size() == 1 && last().repeat() == 1;
  }

  /** Returns the stage that reports the result. */
  public Invocation last() {
    return stages.getLast();
  }

  public List<String> buffers() {
    return Invocation.buffersOf(stages);
  }
}
