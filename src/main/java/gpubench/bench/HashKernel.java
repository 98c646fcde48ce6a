package gpubench.bench;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.Words;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.recipe.Invocation;
import gpubench.recipe.Operand;
import gpubench.recipe.Recipe;
import gpubench.recipe.Reference;
import gpubench.recipe.Result;
import gpubench.recipe.Scope;
import gpubench.recipe.Variable;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;

/** One variant of a pack's honest or inline kernel, compiled and loaded. */
final class HashKernel implements AutoCloseable {
  private static final int MAX_DIGESTS_BYTES = 512 << 20;

  final Session session;
  final Pack.Unit unit;
  final Shape shape;
  final PackProgram program;
  final Invocation invocation;
  private final Workspace workspace;
  private final Recipe recipe;
  private final Map<Integer, Integer> batchByDatasetMib = new HashMap<>();
  private int largestBatch;
  private long tablesVersion;

  HashKernel(Session session, Pack.Unit unit, Shape shape) {
    this(session, unit, shape, session.workspace().device()::compile);
  }

  HashKernel(
      Session session, Pack.Unit unit, Shape shape, Function<Source, Device.Program> compiler) {
    this.session = session;
    this.unit = unit;
    this.shape = shape;
    workspace = session.workspace();
    recipe = session.recipe();
    recipe.requireABatchOf(shape.groupSize() * shape.lanesPerThread());
    program = session.compile(unit, shape, compiler);
    invocation = unit == Pack.Unit.INLINE ? requireNonNull(recipe.inline()) : recipe.honest();
    largestBatch =
        recipe.result() instanceof Result.Digest digest
            ? Math.min(
                recipe.maxBatch(), Integer.highestOneBit(MAX_DIGESTS_BYTES / digest.stride()))
            : recipe.maxBatch();
  }

  Device.Launch launch(int datasetMib, Job job) {
    return launch(datasetMib, job, this::output);
  }

  /** Queues one launch. The gate, the timed steps and the worker all launch through here. */
  Device.Launch launch(int datasetMib, Job job, IntFunction<Device.Buffer> digestsOfCount) {
    Scope scope =
        session
            .tables()
            .prepare(invocation, datasetMib, job.header())
            .with(Variable.NONCE, job.firstNonce())
            .with(Variable.COUNT, job.count())
            .with(Variable.TARGET, job.target());
    if (tablesVersion != session.tables().version()) {
      tablesVersion = session.tables().version();
      program.takeVariablesOf(session.fill());
    }
    Device.Buffer digests =
        recipe.result() instanceof Result.Digest ? digestsOfCount.apply(job.count()) : null;
    Function<Operand.Buffer, Argument> buffers =
        session.tables().buffers().forLaunch(invocation, scope, digests);
    workspace.device().setL2FetchBytes(shape.l2FetchBytes());
    return program.launch(invocation, job.count(), scope, buffers);
  }

  /** For a kernel that writes digests. */
  Result.Digest digest() {
    return (Result.Digest) recipe.result();
  }

  /** Where a launch's digests go. */
  Device.Buffer output(int count) {
    return workspace.output((long) count * digest().stride());
  }

  /** The digests of whole warps, from that place in the buffer on. */
  List<String> read(Device.Buffer buffer, int place, int count) {
    return digest()
        .hashes(
            Words.bytes(
                buffer.read(
                    (long) place * digest().stride(), count * digest().stride() / Integer.BYTES)));
  }

  /**
   * Nonces that this process has not hashed yet, as long as the pack's nonces are wide enough for
   * that.
   */
  Job newJob(int count) {
    long first = workspace.newNonces(count) & lastNonce();
    return jobAround(
        session.pack().vectors().header(),
        Long.compareUnsigned(lastNonce() - first, count) < 0 ? 0 : first,
        0,
        count);
  }

  /** A job with that warp as near to {@code place} as the ends of the nonces' range allow. */
  Job jobAround(String header, long warpStart, int place, int count) {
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
  int wholeGroups(int count) {
    return program.wholeGroups(invocation, count);
  }

  /** The batch nearest to that count which the pack and the device's memory allow. */
  int allowedBatch(int count) {
    int step = wholeGroups(1);
    return Math.max(
        wholeGroups(recipe.minBatch()), Math.min(wholeGroups(count), largestBatch / step * step));
  }

  /** Hashes new nonces, waits, and gives the time by device events. */
  long runUntimed(int datasetMib, int count) {
    workspace.progress().working(Progress.Activity.of("warming up"));
    return launch(datasetMib, newJob(count)).awaitNanos();
  }

  int batchSize(int datasetMib) {
    return batchByDatasetMib.computeIfAbsent(
        datasetMib, _ -> batchOf(LaunchSize.targetNanos(), datasetMib));
  }

  /**
   * Spares the launches that would find a batch, where another program of the same family and shape
   * has one.
   */
  void takeBatchOf(HashKernel sibling, int datasetMib) {
    if (shape.equals(sibling.shape)) {
      batchByDatasetMib.put(datasetMib, sibling.batchSize(datasetMib));
    }
  }

  /** A batch that takes up to that long. */
  int batchOf(long nanos, int datasetMib) {
    session.tables().prepare(invocation, datasetMib);
    return allowedBatch(LaunchSize.settle(nanos, count -> nanosFor(count, datasetMib)));
  }

  @Override
  public void close() {
    program.close();
  }

  // Beyond the batches that are allowed, a launch's time is scaled rather than taken.
  private long nanosFor(int count, int datasetMib) {
    int batch = allowedBatch(count);
    try {
      return Math.round((double) runUntimed(datasetMib, batch) * count / batch);
    } catch (BenchException e) {
      if (e.failure() != Failure.OUT_OF_MEMORY || batch == allowedBatch(0)) {
        throw e;
      }
      largestBatch = batch / 2;
      return nanosFor(count, datasetMib);
    }
  }

  private long lastNonce() {
    return Vectors.lastNonce(session.pack().design().nonceBits());
  }
}
