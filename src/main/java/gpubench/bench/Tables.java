package gpubench.bench;

import gpubench.Progress;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.warpmix.Parameters;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pack's cache and dataset in device memory, built there when first needed. */
final class Tables implements AutoCloseable {
  private static final int CHAINS_PER_MIB = 256;
  private static final int ITEMS_PER_MIB = 16384;
  private static final int LINE_BYTES = 64;

  private interface Slice {
    Device.Launch launch(int first, int count);
  }

  private final Workspace workspace;
  private final Parameters parameters;
  private final Supplier<PackProgram> fill;
  private Device.@Nullable Buffer cache;
  private Device.@Nullable Buffer dataset;

  Tables(Workspace workspace, Parameters parameters, Supplier<PackProgram> fill) {
    this.workspace = workspace;
    this.parameters = parameters;
    this.fill = fill;
  }

  /** For a pack with no cache, a placeholder that the kernels do not read. */
  Device.Buffer cache() {
    if (cache == null) {
      Device.Buffer buffer =
          workspace.allocate("cache", Math.max(LINE_BYTES, (long) parameters.cacheMib() << 20));
      cache = buffer;
      inSlices(
          "cache",
          parameters.cacheMib() * CHAINS_PER_MIB,
          (first, count) -> fill.get().fillCache(buffer, first, count));
    }
    return cache;
  }

  /**
   * A smaller dataset is a prefix of a larger one, so one build serves every size up to its own.
   */
  Device.Buffer dataset(int mib) {
    if (dataset == null || dataset.bytes() < (long) mib << 20) {
      closeDataset();
      Device.Buffer source = cache();
      Device.Buffer buffer = workspace.allocate("dataset", (long) mib << 20);
      dataset = buffer;
      inSlices(
          "dataset",
          mib * ITEMS_PER_MIB,
          (first, count) ->
              fill.get().fillDataset(buffer, source, parameters.cacheLines(), first, count));
    }
    return dataset;
  }

  PackProgram.Table readBy(Pack.Unit unit, int datasetMib) {
    return new PackProgram.Table(
        unit == Pack.Unit.INLINE ? cache() : dataset(datasetMib),
        Parameters.datasetWords(datasetMib),
        parameters.cacheLines());
  }

  /** Frees the memory. A later use builds the tables again. */
  @Override
  public void close() {
    closeDataset();
    if (cache != null) {
      cache.close();
      cache = null;
    }
  }

  private void closeDataset() {
    if (dataset != null) {
      dataset.close();
      dataset = null;
    }
  }

  private void inSlices(String what, int total, Slice slice) {
    int size = LaunchSize.SMALLEST;
    int done = 0;
    while (done < total) {
      int count = Math.min(size, total - done);
      long nanos = slice.launch(done, count).awaitNanos();
      done += count;
      size = LaunchSize.next(size, nanos);
      workspace
          .progress()
          .working(Progress.Activity.of("building the " + what + ", " + 100L * done / total + "%"));
    }
  }
}
