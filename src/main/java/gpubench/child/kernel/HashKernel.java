package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Variable;
import gpubench.system.Progress;
import gpubench.system.Words;
import gpubench.system.error.OutOfMemoryException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One variant of one of a pack's ways to hash, compiled and loaded. */
public final class HashKernel implements AutoCloseable {
  public final LoadedPack loaded;
  public final Role role;
  public final Shape shape;
  public final PackProgram program;
  public final Pipeline pipeline;
  public final Batches batches;

  /** Only a recipe that takes rounds has this. */
  public final Optional<InFlight> inFlight;

  private final OpenDevice openDevice;
  private final Recipe recipe;
  private final StageLauncher stages;
  private final int multiple;
  private long tablesVersion;
  private long messageNanos;

  HashKernel(LoadedPack loaded, Role role, Shape shape) {
    this(loaded, role, shape, loaded.openDevice().device()::compile);
  }

  public HashKernel(
      LoadedPack loaded, Role role, Shape shape, Function<Source, Device.Program> compiler) {
    this(loaded, role, shape, compile(loaded, role, shape, compiler));
  }

  private HashKernel(LoadedPack loaded, Role role, Shape shape, PackProgram program) {
    this.loaded = loaded;
    this.role = role;
    this.shape = shape;
    this.program = program;
    openDevice = loaded.openDevice();
    recipe = loaded.recipe();
    pipeline = recipe.hash(role);
    stages = new StageLauncher(loaded, program, pipeline);
    int noncesPerGroup = pipeline.noncesPerGroup(shape.settings());
    multiple =
        recipe.guarantees(Guarantee.STOPS_AT_COUNT)
            ? recipe.warp()
            : Invocation.wholeWarps(Math.max(noncesPerGroup, pipeline.fixedBatch()));
    inFlight =
        recipe.batching() == Recipe.Batching.ROUNDS
            ? Optional.of(
                new InFlight(
                    loaded, shape, pipeline.stepped().orElse(pipeline.last()), this::runUntimed))
            : Optional.empty();
    batches =
        new Batches(
            openDevice.device().info(),
            recipe,
            noncesPerGroup,
            multiple,
            this::runUntimed,
            count ->
                stages.slowest().geometry().groups(shape.settings(), count).stream()
                    .reduce(1L, Math::multiplyExact),
            mib -> inFlight.map(rounds -> rounds.best(mib).hashes()));
  }

  private static PackProgram compile(
      LoadedPack loaded, Role role, Shape shape, Function<Source, Device.Program> compiler) {
    loaded.recipe().requireABatch(loaded.recipe().hash(role), shape.settings());
    return loaded.compile(role, shape, compiler);
  }

  /** Returns another variant, which shares this one's program if only the fetch size differs. */
  public HashKernel variant(Shape other) {
    if (!sharesProgramWith(other)) {
      return new HashKernel(loaded, role, other);
    }
    HashKernel twin = new HashKernel(loaded, role, other, program.shared());
    twin.batches.takeWaveOf(batches);
    return twin;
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
    Pack pack = loaded.pack();
    Set<Source> sources = pack.sources(role, changed, pack.datasetMib()).keySet();
    return sources.equals(pack.sources(role, shape, pack.datasetMib()).keySet())
        || sources.stream().noneMatch(source -> source.uses(setting));
  }

  public Device.Launch launch(int datasetMib, Job job) {
    return launch(datasetMib, job, this::output);
  }

  /** Queues one launch. The gate, the timed steps and the worker all launch through here. */
  public Device.Launch launch(int datasetMib, Job job, IntFunction<Device.Buffer> digestsOfCount) {
    Scope scope =
        loaded
            .setup()
            .prepare(pipeline, datasetMib, job.header())
            .with(Variable.TARGET, job.target());
    if (tablesVersion != loaded.setup().version()) {
      tablesVersion = loaded.setup().version();
      program.takeVariablesOf(loaded.fill(), scope);
    }
    if (!(recipe.result() instanceof ResultLayout.Digest layout)) {
      return launch(scope, job.firstNonce(), job.count(), null);
    }
    Device.Buffer digests = digestsOfCount.apply(job.count());
    if (inFlight.isPresent()) {
      return inRounds(scope, job, inFlight.get().atOnce(datasetMib), digests);
    }
    int piece = Math.min(job.count(), batches.mostAtOnce());
    if (piece == job.count() && layout.placement() == null) {
      return launch(scope, job.firstNonce(), piece, digests);
    }
    // The kernel gets a buffer of its own. The digests go in as well as out, so that one that it
    // skips stays poisoned.
    ResultLayout.Placement spread =
        Objects.requireNonNullElse(
            layout.placement(), new ResultLayout.Placement(0, layout.stride()));
    Device.Buffer own =
        loaded
            .setup()
            .buffers()
            .table(ownDigests(spread.firstAt() + piece * spread.stride()), scope)
            .part(0);
    List<Device.Launch> launches = new ArrayList<>();
    for (int place = 0; place < job.count(); place += piece) {
      launches.add(
          aside(
              openDevice.checks().moveDigests(digests, place, layout, own, spread, piece, false)));
      launches.add(launch(scope, job.firstNonce() + place, piece, own));
      launches.add(
          aside(openDevice.checks().moveDigests(digests, place, layout, own, spread, piece, true)));
    }
    return stages.inOrder(launches);
  }

  private Device.Launch inRounds(Scope scope, Job job, int round, Device.Buffer digests) {
    List<Device.Launch> launches = new ArrayList<>();
    for (int place = 0; place < job.count(); place += round) {
      launches.add(
          launch(
              scope.with(Variable.FIRST_PLACE, place),
              job.firstNonce() + place,
              Math.min(round, job.count() - place),
              digests));
    }
    return stages.inOrder(launches);
  }

  private Device.Launch launch(
      Scope shared, long firstNonce, int count, Device.@Nullable Buffer digests) {
    Scope scope = shape.in(shared).with(Variable.NONCE, firstNonce).with(Variable.COUNT, count);
    Function<Operand.Buffer, Argument> buffers =
        loaded.setup().buffers().forLaunch(pipeline.buffers(), scope, digests);
    openDevice.device().setL2FetchBytes(shape.l2FetchBytes());
    List<Device.Launch> writers = loaded.setup().buffers().writeMessages(pipeline, scope);
    return stages.inOrder(
        List.of(
            aside(stages.inOrder(writers)),
            stages.launch(
                scope.with(Variable.PART_SHIFT, loaded.setup().buffers().partShift()),
                count,
                buffers)));
  }

  /** Books the time of gpubench's own work for a launch apart from the hash's. */
  private Device.Launch aside(Device.Launch launch) {
    return () -> {
      messageNanos += launch.awaitNanos();
      return 0;
    };
  }

  private static Storage ownDigests(long bytes) {
    return new Storage("buffer of digests", Expression.of(bytes), new Storage.Zeroed(), 1);
  }

  /**
   * Returns the device's time for writing messages and gathering digests, in all launches that have
   * been awaited.
   */
  public long messageNanos() {
    return messageNanos;
  }

  /** Returns the same for each stage of the hash. */
  public List<Long> stageNanos() {
    return stages.stageNanos();
  }

  /** Returns the nonces that it hashes together. */
  public int warp() {
    return recipe.warp();
  }

  /** Returns the digests of a warp of vectors, from the buffer that the job wrote them to. */
  public List<String> read(Device.Buffer buffer, Job job, Vectors.Warp known) {
    int span = known.span(warp());
    return read(buffer, job.placeOf(known.start()), span)
        .subList((int) (known.nonce() - known.start()), span);
  }

  /** Returns the layout of the digests, for a kernel that writes them. */
  public ResultLayout.Digest digest() {
    return (ResultLayout.Digest) recipe.result();
  }

  /** Returns the buffer that a launch's digests go to. */
  public Device.Buffer output(int count) {
    return openDevice.output((long) count * digest().stride());
  }

  /** The digests of whole warps, from that place in the buffer on. */
  public List<String> read(Device.Buffer buffer, int place, int count) {
    return digest()
        .hashes(
            Words.bytes(
                buffer.read(
                    (long) place * digest().stride(), count * digest().stride() / Integer.BYTES)));
  }

  /** Returns a job of nonces that this process has not hashed, if the pack has enough nonces. */
  public Job newJob(int count) {
    long first = openDevice.newNonces(count) & lastNonce();
    return jobAround(
        loaded.pack().vectors().header(),
        Long.compareUnsigned(lastNonce() - first, count) < 0 ? 0 : first,
        0,
        count);
  }

  /** A job with that warp as near to {@code place} as the ends of the nonces' range allow. */
  public Job jobAround(String header, long warpStart, int place, int count) {
    long first = Long.compareUnsigned(warpStart, place) < 0 ? 0 : warpStart - place;
    // A launch that takes the very last nonce ends at a number that a user's kernel may have no
    // bits for.
    long lastFirst =
        lastNonce()
            - count
            + 1
            - (inFlight.isPresent() || warpStart == (lastNonce() & -Reference.WARP)
                ? 0
                : Reference.WARP);
    return new Job(
        header,
        Long.compareUnsigned(first, lastFirst) < 0 ? first : lastFirst,
        count,
        BigInteger.ZERO);
  }

  /** The least that it can hash at once, from that count up. */
  public int wholeGroups(int count) {
    return Math.ceilDiv(count, multiple) * multiple;
  }

  /** Hashes new nonces, waits, and gives the time by device events. */
  public long runUntimed(int datasetMib, int count) {
    openDevice.progress().working(Progress.Activity.of("warming up"));
    try {
      return openDevice.awaitForSizing(launch(datasetMib, newJob(count)));
    } catch (OutOfMemoryException e) {
      // The buffers that did fit would take the room that a smaller batch needs.

      Stream.concat(
              recipe.buffers().stream().filter(Storage::followsTheBatch), Stream.of(ownDigests(0)))
          .forEach(loaded.setup().buffers()::free);
      throw e;
    }
  }

  /** Returns the batch of the timed steps. */
  public int batchSize(int datasetMib) {
    // A dataset that does not fit must not be taken for a batch that does not.
    loaded.setup().prepare(pipeline, datasetMib);
    return batches.timed(datasetMib);
  }

  /** Takes over the batch size of another program of the same family. */
  public void takeBatchOf(HashKernel sibling, int datasetMib) {
    if (shape.equals(sibling.shape)) {
      batches.copy(sibling.batches, datasetMib);
    }
  }

  @Override
  public void close() {
    program.close();
  }

  private long lastNonce() {
    return Vectors.lastNonce(loaded.pack().spec().nonceBits());
  }
}
