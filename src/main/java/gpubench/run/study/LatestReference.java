package gpubench.run.study;

import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes the CPU references for a study's vectors. Points over one dataset share its cache table.
 */
final class LatestReference implements Function<Algorithm, Reference> {
  private @Nullable Object datasetKey;
  private @Nullable Reference latest;

  @Override
  public Reference apply(Algorithm algorithm) {
    if (!algorithm.datasetKey().equals(datasetKey)) {
      latest = null;
    }
    latest = latest == null ? algorithm.newReference() : algorithm.referenceBeside(latest);
    datasetKey = algorithm.datasetKey();
    return latest;
  }
}
