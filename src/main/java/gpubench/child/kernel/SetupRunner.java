package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Variable;
import gpubench.results.step.CostsResult;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs a pack's set-up kernels whenever a launch needs tables that are missing or outdated. */
public final class SetupRunner implements AutoCloseable {
  private static final int NOT_BUILT = -1;

  private final LoadedPack loaded;
  private final Recipe recipe;
  private final Buffers buffers;
  private final ProvedTables proved;
  private final Map<Integer, Long> bytesByMib = new HashMap<>();
  private final long cacheBytes;
  private String builtHeader;
  private int builtMib = NOT_BUILT;
  private int storedPpm;
  private final Map<Integer, Long> nanosByKernel = new HashMap<>();
  private int timedMib;
  private int kernelsDone;
  private long kernelsEverRun;

  SetupRunner(LoadedPack loaded) {
    this.loaded = loaded;
    recipe = loaded.recipe();
    buffers = new Buffers(loaded);
    proved = new ProvedTables(loaded.openDevice());
    builtHeader = loaded.pack().vectors().header();
    cacheBytes = loaded.pack().algorithm().map(Algorithm::cacheBytes).orElse(0L);
  }

  public Buffers buffers() {
    return buffers;
  }

  public ProvedTables proved() {
    return proved;
  }

  /** Changes whenever a set-up kernel has run. */
  long version() {
    return kernelsEverRun;
  }

  /** Sets how many millionths of the dataset the partial kernel gets, and frees its last copy. */
  public void store(int ppm) {
    storedPpm = ppm;
    recipe.buffers().stream()
        .filter(buffer -> buffer.content() instanceof Storage.StartOf)
        .forEach(buffers::free);
  }

  /** Returns the size of all that the kernel is given and that its launches share. */
  public long heldBytes(Pipeline kernel, int mib) {
    return kernel.buffers().stream()
        .flatMap(name -> recipe.buffer(name).stream())
        .filter(buffer -> !buffer.followsTheBatch())
        .mapToLong(buffer -> buffer.bytes().size(scope(mib)))
        .sum();
  }

  /** Returns the latest build of the tables, if all their kernels have run. */
  public Optional<CostsResult.DatasetBuild> latestBuild() {
    return Optional.of(
            new CostsResult.DatasetBuild(
                nanosByKernel.values().stream().mapToLong(Long::longValue).sum() / 1e9, timedMib))
        .filter(_ -> !nanosByKernel.isEmpty() && nanosByKernel.size() == recipe.setup().size());
  }

  /** Builds what comes before the dataset. */
  public void prepareCache() {
    runKernels(recipe.setupFreeOfTheDataset(), loaded.pack().datasetMib());
  }

  /** Builds what the kernel reads, for the header that was used last. */
  public Scope prepare(Pipeline kernel, int mib) {
    return prepare(kernel, mib, builtHeader);
  }

  /** Builds what the kernel reads, and gives the variables that all its launches share. */
  public Scope prepare(Pipeline kernel, int mib, String header) {
    if (recipe.memory() == MemoryKind.PER_HASH) {
      builtHeader = header;
      return scope(mib);
    }
    if (!recipe.storedParts(kernel).isEmpty()) {
      // The stored part is copied from the dataset.
      return prepare(recipe.honest(), mib, header);
    }
    // A user's set-up kernel may change any buffer that it takes, so nothing of an outdated build
    // is kept.
    if (!header.equals(builtHeader)
        && recipe.setupFreeOf(Variable.HEADER) < recipe.setup().size()) {
      close();
    }
    builtHeader = header;
    int kernels = recipe.setupBefore(kernel);
    boolean readsTheDataset =
        kernels > recipe.setupFreeOfTheDataset()
            || ofTheDataset().anyMatch(storage -> kernel.buffers().contains(storage.name()));
    if (readsTheDataset
        && (recipe.guarantees(Guarantee.PREFIX_DATASET) ? mib > builtMib : mib != builtMib)) {
      if (builtMib != NOT_BUILT) {
        discard();
      }
      builtMib = mib;
    }
    try {
      if (readsTheDataset) {
        ofTheDataset()
            .filter(storage -> !storage.followsTheBatch())
            .forEach(storage -> buffers.table(storage, scope(builtMib)));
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

  /** The largest dataset that the device's limit for one buffer allows. */
  public long capacityBytes() {
    long limit = Math.min(loaded.openDevice().device().largestBufferBytes(), 1L << 48);
    return ofTheDataset().mapToLong(storage -> SplitBuffer.capacity(storage, limit)).sum();
  }

  /** The dataset at that size, if it lies in one buffer. */
  public Optional<Device.Buffer> unsplitDataset(int mib) {
    Scope scope = prepare(recipe.honest(), mib);
    return ofTheDataset()
        .filter(storage -> !storage.followsTheBatch())
        .map(storage -> buffers.table(storage, scope).part(0))
        .filter(buffer -> buffer.bytes() >= loaded.pack().datasetBytes(mib))
        .findFirst();
  }

  /** Frees the memory. A later use builds the tables again. */
  @Override
  public void close() {
    buffers.close();
    builtMib = NOT_BUILT;
    kernelsDone = 0;
  }

  private Scope scope(int mib) {
    return Scope.of(builtHeader)
        .with(Variable.DATASET_MIB, mib)
        .with(Variable.DATASET_BYTES, bytesByMib.computeIfAbsent(mib, loaded.pack()::datasetBytes))
        .with(Variable.CACHE_BYTES, cacheBytes)
        .with(Variable.STORED_PPM, storedPpm)
        .with(Variable.PART_SHIFT, buffers.partShift());
  }

  private Stream<Storage> ofTheDataset() {
    return recipe.buffers().stream().filter(Storage::followsTheDataset);
  }

  private void discard() {
    if (!recipe.guarantees(Guarantee.SEPARATE_DATASET)) {
      close();
      return;
    }

    ofTheDataset().forEach(buffers::free);
    store(storedPpm);
    builtMib = NOT_BUILT;
    kernelsDone = Math.min(kernelsDone, recipe.setupFreeOfTheDataset());
  }

  private void runKernels(int kernels, int mib) {
    for (; kernelsDone < kernels; kernelsDone++) {
      nanosByKernel.put(kernelsDone, 0L);
      timedMib = mib;
      run(recipe.setup().get(kernelsDone), scope(mib));
      kernelsEverRun++;
      buffers.forgetContents();
    }
  }

  private void run(Recipe.SetupKernel kernel, Scope sizes) {
    PackProgram fill = loaded.fill();
    long total = kernel.items().size(sizes);
    LaunchSize.Slice slice =
        (first, count) -> {
          loaded
              .openDevice()
              .progress()
              .working(
                  Progress.Activity.of(
                      String.format(
                          "building the %s, %s%%",
                          kernel.title(), 100 * first / Math.max(1, total))));
          Scope scope = sizes.with(Variable.FIRST, first).with(Variable.COUNT, count);
          long nanos =
              fill.launch(
                      kernel.invocation(),
                      count,
                      scope,
                      buffers.forLaunch(kernel.invocation().buffers(), scope, null))
                  .awaitNanos();
          nanosByKernel.merge(kernelsDone, nanos, Long::sum);
          return nanos;
        };
    loaded.openDevice().watchdog().suspect(FaultHint.forSetup(recipe, kernel.invocation()));
    if (kernel.takesSlices()) {
      LaunchSize.inSlices(total, LaunchSize.LARGEST, fill.leastSlice(kernel.invocation()), slice);
    } else {
      slice.runNanos(0, kernel.items().value(sizes, Integer.SIZE - 1).intValue());
    }
    loaded.openDevice().watchdog().suspect("");
  }
}
