package gpubench.kernel;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Guarantee;
import gpubench.recipe.Invocation;
import gpubench.recipe.Recipe;
import gpubench.recipe.Scope;
import gpubench.recipe.Storage;
import gpubench.recipe.Variable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs a pack's set-up kernels when a launch needs what they build, and again when that is out of
 * date.
 */
public final class Tables implements AutoCloseable {
  private static final int NOT_BUILT = -1;

  private final Session session;
  private final Recipe recipe;
  private final Buffers buffers;
  private final Map<Integer, Long> bytesByMib = new HashMap<>();
  private final long cacheBytes;
  private String builtHeader;
  private int builtMib = NOT_BUILT;
  private int stepsDone;
  private long stepsEverRun;

  Tables(Session session) {
    this.session = session;
    recipe = session.recipe();
    buffers = new Buffers(session);
    builtHeader = session.pack().vectors().header();
    cacheBytes = session.pack().algorithm().map(Algorithm::cacheBytes).orElse(0L);
  }

  public Buffers buffers() {
    return buffers;
  }

  /** Changes whenever a set-up kernel has run. */
  long version() {
    return stepsEverRun;
  }

  /** Builds what comes before the dataset. */
  public void prepareCache() {
    runSteps(recipe.stepsFreeOfTheDataset(), session.pack().datasetMib());
  }

  /** For the header that was used last. */
  public Scope prepare(Invocation kernel, int mib) {
    return prepare(kernel, mib, builtHeader);
  }

  /** Builds what the kernel reads, and gives the variables that all its launches share. */
  public Scope prepare(Invocation kernel, int mib, String header) {
    // A user's set-up kernel may change any buffer that it takes, so nothing of an outdated build
    // is kept.
    if (!header.equals(builtHeader)
        && recipe.stepsFreeOf(Variable.HEADER) < recipe.setup().size()) {
      close();
    }
    builtHeader = header;
    int steps = recipe.stepsBefore(kernel);
    boolean readsTheDataset =
        steps > recipe.stepsFreeOfTheDataset()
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
      runSteps(steps, readsTheDataset ? builtMib : mib);
    } catch (BenchException e) {
      // The run goes on after a lack of memory, and must not find a half-built table.
      if (e.failure() == Failure.OUT_OF_MEMORY) {
        discard();
      }
      throw e;
    }
    return scope(mib);
  }

  /** The largest dataset that the device's limit for one buffer allows. */
  public long capacityBytes() {
    long limit = Math.min(session.workspace().device().largestBufferBytes(), 1L << 48);
    return ofTheDataset().mapToLong(storage -> Table.capacity(storage, limit)).sum();
  }

  /** The dataset at that size, if it lies in one buffer. */
  public Optional<Device.Buffer> unsplitDataset(int mib) {
    Scope scope = prepare(recipe.honest(), mib);
    return ofTheDataset()
        .filter(storage -> !storage.followsTheBatch())
        .map(storage -> buffers.table(storage, scope).part(0))
        .filter(buffer -> buffer.bytes() >= session.pack().datasetBytes(mib))
        .findFirst();
  }

  /** Frees the memory. A later use builds the tables again. */
  @Override
  public void close() {
    buffers.close();
    builtMib = NOT_BUILT;
    stepsDone = 0;
  }

  private Scope scope(int mib) {
    return Scope.of(builtHeader)
        .with(Variable.DATASET_MIB, mib)
        .with(Variable.DATASET_BYTES, bytesByMib.computeIfAbsent(mib, session.pack()::datasetBytes))
        .with(Variable.CACHE_BYTES, cacheBytes)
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
    builtMib = NOT_BUILT;
    stepsDone = Math.min(stepsDone, recipe.stepsFreeOfTheDataset());
  }

  private void runSteps(int steps, int mib) {
    for (; stepsDone < steps; stepsDone++) {
      run(recipe.setup().get(stepsDone), scope(mib));
      stepsEverRun++;
    }
  }

  private void run(Recipe.Step step, Scope sizes) {
    PackProgram fill = session.fill();
    long total = step.items().size(sizes);
    LaunchSize.Slice slice =
        (first, count) -> {
          session
              .workspace()
              .progress()
              .working(
                  Progress.Activity.of(
                      "building the "
                          + step.title()
                          + ", "
                          + 100 * first / Math.max(1, total)
                          + "%"));
          Scope scope = sizes.with(Variable.FIRST, first).with(Variable.COUNT, count);
          return fill.launch(
                  step.invocation(),
                  count,
                  scope,
                  buffers.forLaunch(step.invocation(), scope, null))
              .awaitNanos();
        };
    if (step.takesSlices()) {
      LaunchSize.inSlices(total, LaunchSize.LARGEST, fill.wholeGroups(step.invocation(), 1), slice);
    } else {
      slice.runNanos(0, step.items().value(sizes, Integer.SIZE - 1).intValue());
    }
  }
}
