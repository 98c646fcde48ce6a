package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.results.step.CostsResult;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Builds a pack's tables, such as its dataset, by running its set-up kernels. It remembers what has
 * been built, and builds again only when a launch needs another size or header.
 */
public final class SetupRunner implements AutoCloseable {
  private static final int NOT_BUILT = -1;

  /** This changes whenever a set-up kernel has run. */
  long version;

  private final LoadedPack loaded;
  private final Recipe recipe;
  private final PackBuffers buffers;
  private final Map<Integer, Long> bytesByMib = new HashMap<>();
  private final long cacheBytes;
  private String builtHeader;
  private int builtMib = NOT_BUILT;
  private int storedPpm;
  private final Map<Integer, Long> nanosByKernel = new HashMap<>();
  private int timedMib;
  private int kernelsDone;

  SetupRunner(LoadedPack loaded) {
    this.loaded = loaded;
    recipe = loaded.recipe;
    buffers = loaded.buffers;
    builtHeader = loaded.pack.vectors().header();
    cacheBytes = loaded.pack.algorithm().map(Algorithm::cacheBytes).orElse(0L);
  }

  /** Sets how many millionths of the dataset the partial kernel gets, and frees its last copy. */
  public void store(int ppm) {
    storedPpm = ppm;
    var parts = recipe.buffers().stream().filter(Storage::isStoredPart);
    parts.forEach(part -> buffers.free(part.name()));
  }

  /** Returns the size of the kernel's buffers, without those that grow with the batch. */
  public long heldBytes(Pipeline kernel, int mib) {
    return recipe.buffersNamed(kernel.buffers()).stream()
        .filter(buffer -> !buffer.followsTheBatch())
        .mapToLong(buffer -> buffer.bytes().size(scope(mib)))
        .sum();
  }

  /** Returns how long the latest build of the tables took, if all their kernels have run. */
  public Optional<CostsResult.DatasetBuild> latestBuild() {
    if (nanosByKernel.isEmpty() || nanosByKernel.size() != recipe.setup().size()) {
      return Optional.empty();
    }
    long nanos = nanosByKernel.values().stream().mapToLong(Long::longValue).sum();
    return Optional.of(new CostsResult.DatasetBuild(nanos / 1e9, timedMib));
  }

  /** Builds the tables that do not depend on the size, such as the pack's cache table. */
  public void prepareCache() {
    runKernels(recipe.setupFreeOfTheDataset(), loaded.pack.sizeMib());
  }

  /** Builds the tables that the kernel reads, for the header that was used last. */
  public Scope prepare(Pipeline kernel, int mib) {
    return prepare(kernel, mib, builtHeader);
  }

  /** Builds the tables that the kernel reads, and returns the variables of its launches. */
  public Scope prepare(Pipeline kernel, int mib, String header) {
    if (recipe.memory() == MemoryKind.PER_HASH) {
      // The hashes share no tables.
      builtHeader = header;
      return scope(mib);
    }
    if (recipe.readsAStoredPart(kernel)) {
      // The stored part is copied from the dataset.
      return prepare(recipe.honest(), mib, header);
    }
    // A user's set-up kernel may change any buffer that it takes, so no outdated table is kept.
    if (!header.equals(builtHeader)
        && recipe.setupFreeOf(Variable.HEADER) < recipe.setup().size()) {
      close();
    }
    builtHeader = header;
    int kernels = recipe.setupBefore(kernel);
    boolean readsTheDataset =
        kernels > recipe.setupFreeOfTheDataset()
            || datasetBuffers().anyMatch(storage -> kernel.buffers().contains(storage.name()));
    boolean isBuilt =
        recipe.guarantees(Guarantee.PREFIX_DATASET) ? mib <= builtMib : mib == builtMib;
    if (readsTheDataset && !isBuilt) {
      if (builtMib != NOT_BUILT) {
        discard();
      }
      builtMib = mib;
    }
    try {
      if (readsTheDataset) {
        datasetTables().forEach(storage -> buffers.table(storage, scope(builtMib)));
      }
      runKernels(kernels, readsTheDataset ? builtMib : mib);
    } catch (StoppedException e) {
      throw e;
    } catch (BenchException e) {
      // The run goes on in this process after a refusal, and must not find a half-built table.
      discard();
      throw e;
    }
    return scope(mib);
  }

  /** Returns the largest dataset that the device's limit for one buffer allows. */
  public long capacityBytes() {
    long limit = Math.min(loaded.openDevice.device.largestBufferBytes(), 1L << 48);
    return datasetBuffers().mapToLong(storage -> SplitBuffer.capacity(storage, limit)).sum();
  }

  /** Builds the dataset at that size, and returns it if it lies in one buffer. */
  public Optional<Device.Buffer> unsplitDataset(int mib) {
    Scope scope = prepare(recipe.honest(), mib);
    return datasetTables()
        .map(storage -> buffers.table(storage, scope).part(0))
        .filter(buffer -> buffer.bytes() >= loaded.pack.sizeBytes(mib))
        .findFirst();
  }

  /** Frees the memory. A later use builds the tables again. */
  @Override
  public void close() {
    buffers.freeAll();
    builtMib = NOT_BUILT;
    kernelsDone = 0;
  }

  private Scope scope(int mib) {
    return Scope.of(builtHeader)
        .with(Variable.DATASET_MIB, mib)
        .with(Variable.DATASET_BYTES, bytesByMib.computeIfAbsent(mib, loaded.pack::sizeBytes))
        .with(Variable.CACHE_BYTES, cacheBytes)
        .with(Variable.STORED_PPM, storedPpm)
        .with(Variable.PART_SHIFT, buffers.partShift());
  }

  private Stream<Storage> datasetBuffers() {
    return recipe.buffers().stream().filter(Storage::followsTheDataset);
  }

  private Stream<Storage> datasetTables() {
    return datasetBuffers().filter(storage -> !storage.followsTheBatch());
  }

  /** Frees the dataset, and keeps the other tables if they cannot depend on it. */
  private void discard() {
    if (!recipe.guarantees(Guarantee.SEPARATE_DATASET)) {
      close();
      return;
    }

    datasetBuffers().map(Storage::name).forEach(buffers::free);
    store(storedPpm);
    builtMib = NOT_BUILT;
    kernelsDone = Math.min(kernelsDone, recipe.setupFreeOfTheDataset());
  }

  private void runKernels(int kernels, int mib) {
    for (; kernelsDone < kernels; kernelsDone++) {
      nanosByKernel.put(kernelsDone, 0L);
      timedMib = mib;
      run(recipe.setup().get(kernelsDone), scope(mib));
      version++;
      buffers.forgetContents();
    }
  }

  private void run(Recipe.SetupKernel kernel, Scope sizes) {
    PackProgram fill = loaded.fill();
    long total = kernel.items().size(sizes);
    Invocation invocation = kernel.invocation();
    OpenDevice openDevice = loaded.openDevice;
    LaunchSize.Slice slice =
        (first, count) -> {
          long percent = 100 * first / Math.max(1, total);
          openDevice.working("building the " + kernel.title() + ", " + percent + "%");
          Scope scope = sizes.with(Variable.FIRST, first).with(Variable.COUNT, count);
          List<Storage> used = recipe.buffersNamed(invocation.buffers());
          buffers.refresh(used, scope);
          buffers.clear(used);
          long nanos = fill.launch(invocation, count, scope, null).awaitNanos();
          nanosByKernel.merge(kernelsDone, nanos, Long::sum);
          return nanos;
        };
    String advice =
        "Its launches are rounded up to whole groups, so it must stop at count, or its buffers be"
            + " padded with round_up.";
    openDevice.watchdog.suspect(fill.faultHint(List.of(invocation), advice));
    if (recipe.takesSlices(kernel)) {
      LaunchSize.inSlices(total, LaunchSize.LARGEST, fill.leastSlice(invocation), slice);
    } else {
      slice.runNanos(0, kernel.items().value(sizes, Integer.SIZE - 1).intValue());
    }
    openDevice.watchdog.suspect("");
  }
}
