package gpubench.kernel;

import gpubench.Progress;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.hash.Reference;
import gpubench.hash.Words;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.recipe.Operand;
import gpubench.recipe.Pipeline;
import gpubench.recipe.Recipe;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.recipe.Scope;
import gpubench.recipe.Variable;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** One variant of one of a pack's ways to hash, compiled and loaded. */
public final class HashKernel implements AutoCloseable {
  public final LoadedPack loaded;
  public final Role role;
  public final Shape shape;
  public final PackProgram program;
  public final Pipeline pipeline;
  public final Batches batches;
  private final OpenDevice openDevice;
  private final Recipe recipe;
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
    batches =
        new Batches(
            openDevice.device().info(),
            recipe,
            shape.groupSize() * shape.noncesPerThread(),
            wholeGroups(1),
            this::runUntimed);
  }

  private static PackProgram compile(
      LoadedPack loaded, Role role, Shape shape, Function<Source, Device.Program> compiler) {
    loaded.recipe().requireABatchOf(shape.groupSize() * shape.noncesPerThread());
    return loaded.compile(role, shape, compiler);
  }

  /** Returns another variant, which shares this one's program if only the fetch size differs. */
  public HashKernel variant(Shape other) {
    if (!other.name().equals(shape.name()) || !other.prelude().equals(shape.prelude())) {
      return new HashKernel(loaded, role, other);
    }
    HashKernel twin = new HashKernel(loaded, role, other, program.shared());
    twin.batches.takeWaveOf(batches);
    return twin;
  }

  /** Whether the program would be the same whatever value that setting had. */
  public boolean ignores(String setting, Shape changed) {
    if (!shape.defines().containsKey(setting)) {
      return false;
    }
    Source source = loaded.pack().source(role, changed);
    return source.equals(loaded.pack().source(role, shape)) || !source.uses(setting);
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
            .with(Variable.NONCE, job.firstNonce())
            .with(Variable.COUNT, job.count())
            .with(Variable.TARGET, job.target());
    if (tablesVersion != loaded.setup().version()) {
      tablesVersion = loaded.setup().version();
      program.takeVariablesOf(loaded.fill());
    }
    Device.Buffer digests =
        recipe.result() instanceof Result.Digest ? digestsOfCount.apply(job.count()) : null;
    Function<Operand.Buffer, Argument> buffers =
        loaded.setup().buffers().forLaunch(pipeline.buffers(), scope, digests);
    openDevice.device().setL2FetchBytes(shape.l2FetchBytes());
    List<Device.Launch> writers = loaded.setup().buffers().writeMessages(pipeline, scope);
    List<Device.Launch> stages =
        pipeline.stages().stream()
            .map(stage -> program.launch(stage, job.count(), scope, buffers))
            .toList();
    return () -> {
      writers.forEach(writer -> messageNanos += writer.awaitNanos());
      return stages.stream().mapToLong(Device.Launch::awaitNanos).sum();
    };
  }

  /** Returns the device's time for writing the messages of all launches that have been awaited. */
  public long messageNanos() {
    return messageNanos;
  }

  /** Returns the layout of the digests, for a kernel that writes them. */
  public Result.Digest digest() {
    return (Result.Digest) recipe.result();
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
    // A launch that takes the very last nonce ends at a number that its kernel may have no bits
    // for.
    long lastFirst =
        lastNonce()
            - count
            + 1
            - (warpStart == (lastNonce() & -Reference.WARP) ? 0 : Reference.WARP);
    return new Job(
        header,
        Long.compareUnsigned(first, lastFirst) < 0 ? first : lastFirst,
        count,
        BigInteger.ZERO);
  }

  /** The least that it can hash at once, from that count up. */
  public int wholeGroups(int count) {
    return program.wholeGroups(pipeline.last(), count);
  }

  /** Hashes new nonces, waits, and gives the time by device events. */
  public long runUntimed(int datasetMib, int count) {
    openDevice.progress().working(Progress.Activity.of("warming up"));
    return openDevice.awaitForSizing(launch(datasetMib, newJob(count)));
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
    return Vectors.lastNonce(loaded.pack().design().nonceBits());
  }
}
