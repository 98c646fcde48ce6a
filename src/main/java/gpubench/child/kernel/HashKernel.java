package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.system.HostClock;
import gpubench.system.error.OutOfMemoryException;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A compiled hash kernel, ready to launch: one variant of one of a pack's ways to compute its hash.
 * The "kernel" may be a pipeline of several entry points, called stages.
 *
 * <p>Every launch names a size in MiB (see {@link MemoryKind}) and a {@link Job}, and first builds
 * whatever tables that size needs. A <em>batch</em> is a job that is large enough to keep the whole
 * device busy, and {@link Batches} finds its size:
 *
 * <pre>{@code
 * HashKernel kernel = loaded.kernel(Role.HONEST);
 * Job job = kernel.newJob(kernel.batchSize(1024));
 * long deviceNanos = kernel.launch(1024, job).awaitNanos();
 * }</pre>
 *
 * <p>{@code KernelOutput} reads and checks what a launch has written.
 */
public final class HashKernel implements AutoCloseable {
  public final LoadedPack loaded;
  public final OpenDevice openDevice;
  public final Role role;
  public final Shape shape;
  public final PackProgram program;
  public final Pipeline pipeline;
  public final Batches batches;

  /** The size of a round, if the recipe's batches go in rounds. */
  public final Optional<InFlight> inFlight;

  private final Recipe recipe;
  private final JobLauncher launcher;
  private final int multiple;
  private long tablesVersion;

  HashKernel(LoadedPack loaded, Role role, Shape shape) {
    this(loaded, role, shape, loaded.openDevice.device::compile);
  }

  /** Builds the main kernel's source with the given compiler. */
  public HashKernel(
      LoadedPack loaded, Role role, Shape shape, Function<Source, Device.Program> compiler) {
    this(loaded, role, shape, new PackProgram(loaded, role, shape, compiler));
  }

  private HashKernel(LoadedPack loaded, Role role, Shape shape, PackProgram program) {
    this.loaded = loaded;
    this.role = role;
    this.shape = shape;
    this.program = program;
    openDevice = loaded.openDevice;
    recipe = loaded.recipe;
    pipeline = recipe.hash(role);
    launcher = new JobLauncher(this);
    int noncesPerGroup = pipeline.noncesPerGroup(shape.settings());
    multiple =
        recipe.guarantees(Guarantee.STOPS_AT_COUNT)
            ? recipe.warp()
            : Invocation.wholeWarps(Math.max(noncesPerGroup, pipeline.fixedBatch()));
    inFlight =
        recipe.batching() == Recipe.Batching.ROUNDS
            ? Optional.of(new InFlight(loaded, shape, pipeline, this::runUntimed))
            : Optional.empty();
    batches =
        new Batches(
            openDevice.info(),
            recipe,
            noncesPerGroup,
            multiple,
            new Sizing(),
            launcher::groupsOfSlowestStage,
            mib -> inFlight.map(rounds -> rounds.best(mib).hashes()));
  }

  public Pack pack() {
    return loaded.pack;
  }

  /** Returns its name in messages, such as "the honest kernel of pack ethash". */
  public String title() {
    return pack().title(role);
  }

  public HostClock clock() {
    return openDevice.clock;
  }

  /** Returns the pack's known hashes at that size, of which there may be none. */
  public List<Vectors.Warp> vectorsAt(int sizeMib) {
    return loaded.vectors().at(sizeMib);
  }

  /** Hashes the nonces on the CPU, if the pack has a reference. */
  public Optional<List<String>> referenceHashes(String header, List<Long> nonces, int sizeMib) {
    return loaded.withReference(reference -> reference.hashesOf(header, nonces, sizeMib));
  }

  /** Returns another variant, which shares this one's program if only the L2 fetch size differs. */
  public HashKernel variant(Shape other) {
    if (!sharesProgramWith(other)) {
      return new HashKernel(loaded, role, other);
    }
    HashKernel twin = new HashKernel(loaded, role, other, program.shared());
    twin.batches.takeWaveOf(batches);
    return twin;
  }

  /**
   * Returns this kernel as an edited manifest launches it. The edit must leave the sources alone.
   * Unless it changes the set-up, the new kernel shares this one's tables and needs no compile. The
   * caller closes the new kernel's {@link #loaded}.
   */
  public HashKernel launchedAs(Pack edited, boolean changesTheSetup) {
    LoadedPack other;
    if (changesTheSetup) {
      // Two datasets may not fit.
      loaded.setup.close();
      other = new LoadedPack(openDevice, edited, null);
      other.use(new HashKernel(other, role, shape));
    } else {
      other = new LoadedPack(loaded, edited);
      other.use(new HashKernel(other, role, shape, program.shared()));
    }
    other.takeVectorsOf(loaded);
    return other.kernel(role);
  }

  /**
   * Runs the job, and calls the observer before the first stage and after each stage. It gets the
   * number of stages that have run, and the buffer of any digests.
   */
  void runObserved(int sizeMib, Job job, JobLauncher.Observer observer) {
    launcher.observer = observer;
    try {
      launch(sizeMib, job).awaitNanos();
    } finally {
      launcher.observer = null;
    }
  }

  /** Whether that variant runs this kernel's program, and so needs no compile. */
  public boolean sharesProgramWith(Shape other) {
    return other.name().equals(shape.name()) && other.prelude().equals(shape.prelude());
  }

  /** Whether the program would be the same whatever value that setting had. */
  public boolean ignores(String setting, Shape changed) {
    if (!shape.defines().containsKey(setting)) {
      return false;
    }
    Set<Source> sources = pack().sources(role, changed, pack().sizeMib()).keySet();
    return sources.equals(pack().sources(role, shape, pack().sizeMib()).keySet())
        || sources.stream().noneMatch(source -> source.uses(setting));
  }

  /** Builds the tables that it reads at that size, and returns the variables of its launches. */
  public Scope prepare(int sizeMib) {
    return loaded.setup.prepare(pipeline, sizeMib);
  }

  /** Returns one of the pack's buffers, which a launch must have used. */
  public Device.Buffer buffer(String name) {
    return loaded.buffers.get(name).part(0);
  }

  /** Queues the job. Any digests go to {@link OpenDevice#output}. */
  public Device.Launch launch(int sizeMib, Job job) {
    return launch(sizeMib, job, null);
  }

  /** Queues the job. The gate, the timed steps and the worker all launch through here. */
  public Device.Launch launch(int sizeMib, Job job, Device.@Nullable Buffer digests) {
    SetupRunner setup = loaded.setup;
    Scope scope =
        setup.prepare(pipeline, sizeMib, job.header()).with(Variable.TARGET, job.target());
    if (tablesVersion != setup.version) {
      tablesVersion = setup.version;
      program.takeVariablesOf(loaded.fill(), scope);
    }
    if (!(recipe.result() instanceof ResultLayout.Digest layout)) {
      return launcher.queue(scope, job.firstNonce(), job.count(), null);
    }
    Device.Buffer out =
        digests != null ? digests : openDevice.output((long) job.count() * layout.stride());
    return inFlight.isPresent()
        ? launcher.queueRounds(scope, job, inFlight.get().atOnce(sizeMib), out)
        : launcher.queuePieces(scope, job, batches.mostAtOnce(), layout, out);
  }

  /** Returns the device's time for writing messages and moving digests, in all awaited launches. */
  public long messageNanos() {
    return launcher.messageNanos;
  }

  /** Returns the device's time for each stage of the hash, in all awaited launches. */
  public long[] stageNanos() {
    return launcher.stageNanos.clone();
  }

  /** Returns how many nonces it hashes together. Every launch starts at a multiple of this. */
  public int warp() {
    return recipe.warp();
  }

  /** Returns the place at which a random warp of a batch starts. */
  public int randomWarpIn(int batch) {
    return openDevice.random.nextInt(batch / Reference.WARP) * Reference.WARP;
  }

  /** Returns a job of nonces that this process has not hashed, if the pack has enough nonces. */
  public Job newJob(int count) {
    // An aligned job may begin before the warp that it is placed around.
    int lead = isAligned() ? Batches.powerOfTwoFrom(count) : 0;
    openDevice.newNonces(lead);
    long first = openDevice.newNonces(Math.max(count, lead)) & lastNonce();
    boolean fits = Long.compareUnsigned(lastNonce() - first, count) >= 0;
    return jobAround(pack().vectors().header(), fits ? first : 0, 0, count);
  }

  /**
   * Returns a job with that warp as near to {@code place} as the range of nonces and any alignment
   * allow.
   */
  public Job jobAround(String header, long warpStart, int place, int count) {
    if (isAligned()) {
      return new Job(header, warpStart & -Batches.powerOfTwoFrom(count), count, BigInteger.ZERO);
    }
    long first = Long.compareUnsigned(warpStart, place) < 0 ? 0 : warpStart - place;
    // A job that includes the very last nonce ends at a number that may overflow in a user's
    // kernel. So a job stays one warp short of the end, unless it is meant to cover the last warp.
    boolean mayReachTheEnd = warp() == 1 || warpStart == (lastNonce() & -Reference.WARP);
    long latest = lastNonce() - count + 1 - (mayReachTheEnd ? 0 : Reference.WARP);
    long start = Long.compareUnsigned(first, latest) < 0 ? first : latest;
    return new Job(header, start, count, BigInteger.ZERO);
  }

  /** Returns the smallest job that it can launch, starting with the warp of that nonce. */
  public Job smallestJobAround(String header, long nonce) {
    return jobAround(header, nonce & -Reference.WARP, 0, wholeGroups(1));
  }

  /** Rounds a count of nonces up to one that it can launch. */
  public int wholeGroups(int count) {
    int whole = Math.ceilDiv(count, multiple) * multiple;
    return isAligned() ? Batches.powerOfTwoFrom(whole) : whole;
  }

  /** Whether each launch must start at a multiple of its size, which is a power of two. */
  public boolean isAligned() {
    return recipe.batching() == Recipe.Batching.ALIGNED;
  }

  /** Hashes new nonces to size a launch, waits, and returns the time. */
  private long runUntimed(int sizeMib, int count) {
    openDevice.working("warming up");
    try {
      return openDevice.awaitForSizing(launch(sizeMib, newJob(count)));
    } catch (OutOfMemoryException e) {
      launcher.freeBuffersOfTheBatch();
      throw e;
    }
  }

  /** The launches by which {@link Batches} finds a size. */
  private final class Sizing implements Batches.Launcher {
    @Override
    public long runNanos(int sizeMib, int count) {
      return runUntimed(sizeMib, count);
    }

    /** If only the digests grow with the batch, allocating them is enough and saves a launch. */
    @Override
    public long requireRoom(int sizeMib, int count) {
      if (recipe.result() instanceof ResultLayout.Digest layout
          && layout.placement() == null
          && (inFlight.isPresent()
              || recipe.buffers().stream().noneMatch(Storage::followsTheBatch))) {
        openDevice.output((long) count * layout.stride());
        return 0;
      }
      return runUntimed(sizeMib, count);
    }
  }

  /** Returns the number of nonces in a batch of the timed steps. */
  public int batchSize(int sizeMib) {
    // The tables come first, so that a dataset that does not fit is not blamed on the batch.
    prepare(sizeMib);
    return batches.timed(sizeMib);
  }

  /** Takes over the batch size of another program of the same family, if they have one shape. */
  public void takeBatchOf(HashKernel sibling, int sizeMib) {
    if (shape.equals(sibling.shape)) {
      batches.copy(sibling.batches, sizeMib);
    }
  }

  @Override
  public void close() {
    program.close();
  }

  private long lastNonce() {
    return Vectors.lastNonce(pack().spec().nonceBits());
  }
}
