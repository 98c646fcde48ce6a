package gpubench.bench;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.warpmix.Parameters;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pack's cache and dataset in device memory, built there when first needed. */
final class Tables implements AutoCloseable {
  private static final int CHAINS_PER_MIB = 256;
  static final int ITEMS_PER_MIB = 16384;
  private static final int LINE_BYTES = 64;

  private interface Slice {
    Device.Launch launch(Device.Buffer table, int first, int count);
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
      cache = build("cache", parameters.cacheMib(), CHAINS_PER_MIB, fill.get()::fillCache);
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
      dataset =
          build(
              "dataset",
              mib,
              ITEMS_PER_MIB,
              (buffer, first, count) ->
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

  private Device.Buffer build(String what, int mib, int lanesPerMib, Slice slice) {
    Device.Buffer table = workspace.allocate(what, Math.max(LINE_BYTES, (long) mib << 20));
    try {
      int total = mib * lanesPerMib;
      LaunchSize.inSlices(
          total,
          LaunchSize.LARGEST,
          (first, count) -> {
            workspace
                .progress()
                .working(
                    Progress.Activity.of(
                        "building the " + what + ", " + 100L * first / total + "%"));
            return slice.launch(table, first, count).awaitNanos();
          });
      return table;
    } catch (BenchException e) {
      // The run goes on after a lack of memory, and must not find a half-built table.
      if (e.failure() == Failure.OUT_OF_MEMORY) {
        table.close();
      }
      throw e;
    }
  }
}
