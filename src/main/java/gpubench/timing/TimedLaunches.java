package gpubench.timing;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.Device;
import gpubench.gate.Gate;
import gpubench.gate.MemoryCheck;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.LoadedPack;
import gpubench.kernel.WriteCheck;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.result.Rate;
import gpubench.stats.Chance;
import gpubench.stats.TimeSeries;
import gpubench.telemetry.Telemetry;
import gpubench.text.Text;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The timed launches of one kernel at one dataset size. */
public final class TimedLaunches implements AutoCloseable {
  private final LoadedPack loaded;
  private final HashKernel kernel;
  private final TimeSeries times;
  private final int datasetMib;
  private final int batch;
  private final SampleSize sampleSize;
  private final SpotCheck spotCheck;
  private final @Nullable WriteCheck writeCheck;
  private OptionalLong firstNonce = OptionalLong.empty();

  private long batches;
  private long eventNanos;
  private long messageNanos;
  private long wallNanos;
  private int checkedHashes;
  private LongFunction<@Nullable Telemetry> telemetry = _ -> null;
  private CompletableFuture<Void> interimCheck = CompletableFuture.completedFuture(null);

  /** Sizes the batch and warms the device up. */
  public TimedLaunches(Gate.Verified verified, int datasetMib, SampleSize sampleSize) {
    this(verified, datasetMib, verified.kernel.batchSize(datasetMib), sampleSize);
  }

  /** The batch is as near to that size as the kernel allows. */
  TimedLaunches(Gate.Verified verified, int datasetMib, int wantedBatch, SampleSize sampleSize) {
    this.sampleSize = sampleSize;
    kernel = verified.kernel;
    loaded = kernel.loaded;
    this.datasetMib = datasetMib;
    batch = kernel.batches.allowed(wantedBatch);
    times = new TimeSeries(batch);
    writeCheck =
        loaded.recipe().result() instanceof Result.Digest
            ? new WriteCheck(loaded.openDevice())
            : null;
    long warmUpNanos = kernel.runUntimed(datasetMib, batch);
    spotCheck = SpotCheck.of(kernel, datasetMib, batch, warmUpNanos, sampleSize);
  }

  /** Names what the sensors say of a number of hashes, for the rates to carry. */
  public void setTelemetry(LongFunction<@Nullable Telemetry> summary) {
    telemetry = summary;
  }

  int l2FetchBytes() {
    return kernel.shape.l2FetchBytes();
  }

  boolean reaches(double precision) {
    return times.statistics().filter(statistics -> statistics.reaches(precision)).isPresent();
  }

  Device.Launch launch() {
    Job job = spotCheck.nextJob();
    if (firstNonce.isEmpty()) {
      firstNonce = OptionalLong.of(job.firstNonce());
    }
    Device.Launch launch =
        writeCheck == null
            ? kernel.launch(datasetMib, job)
            : writeCheck.launch(kernel, datasetMib, job, kernel.output(batch));
    Device.Launch keeping = spotCheck.offer(job);
    return () -> {
      long before = kernel.messageNanos();
      long nanos = launch.awaitNanos();
      messageNanos += kernel.messageNanos() - before;
      keeping.awaitNanos();
      return nanos;
    };
  }

  void count(long launchEventNanos, long launchWallNanos) {
    batches++;
    times.add(launchEventNanos);
    eventNanos += launchEventNanos;
    wallNanos += launchWallNanos;
  }

  double provisionalMhashPerS() {
    return mhashPerS(eventNanos);
  }

  /**
   * Takes the figures so far, with no launch in flight, and hands them over once another thread has
   * checked their hashes. A wrong hash fails the next call, or {@link #checkedRate}.
   */
  void checkInBackground(Consumer<Rate> soFar) {
    awaitInterimCheck();
    requireAllWritten();
    SpotCheck.Evidence evidence = readSample(false);
    Rate rate = rate(0);
    interimCheck =
        CompletableFuture.runAsync(
            () -> {
              evidence.difference().get().ifPresent(this::fail);
              soFar.accept(rate);
            });
  }

  /** Checks the sample and the stored tables, or fails with {@code WRONG_RESULTS}. */
  public Rate checkedRate() {
    Rate rate = spotCheckedRate();
    // The inline kernel reads only the cache, which the honest kernel beside it covers.
    return kernel.role.equals(Role.HONEST)
        ? rate(new MemoryCheck(loaded, kernel.pipeline, datasetMib).requireIntact("after timing"))
        : rate;
  }

  /** Checks the sample alone. */
  public Rate spotCheckedRate() {
    awaitInterimCheck();
    requireAllWritten();
    long end = System.nanoTime() + (long) (sampleSize.seconds() * 1e9);
    int enough = checkedHashes + sampleSize.hashes();
    SpotCheck.Evidence evidence;
    do {
      SpotCheck.Evidence read = readSample(true);
      loaded
          .withReference(_ -> read.difference().get())
          .orElseGet(read.difference())
          .ifPresent(this::fail);
      evidence = read;
    } while (evidence.newHashes() > 0 && checkedHashes < enough && System.nanoTime() - end < 0);
    return rate(0);
  }

  @Override
  public void close() {
    spotCheck.close();
    Optional.ofNullable(writeCheck).ifPresent(WriteCheck::close);
  }

  public static BenchException spotCheckFailure(
      HashKernel kernel, int datasetMib, String difference) {
    return Failure.WRONG_RESULTS.error(
        "spot check: FAIL for %s at %s MiB (%s). It passed the vectors, so suspect an edit to the"
            + " kernel, or the card's memory and clocks.",
        kernel.loaded.pack().title(kernel.role), datasetMib, difference);
  }

  private SpotCheck.Evidence readSample(boolean isFinal) {
    SpotCheck.Evidence evidence = spotCheck.read(isFinal);
    checkedHashes += evidence.newHashes();
    return evidence;
  }

  private void awaitInterimCheck() {
    try {
      loaded.openDevice().watchdog().awaitReference(interimCheck::join);
    } catch (CompletionException e) {
      throw BenchException.from(e);
    }
  }

  private void requireAllWritten() {
    Optional.ofNullable(writeCheck).flatMap(WriteCheck::fault).ifPresent(this::fail);
  }

  private void fail(String difference) {
    throw spotCheckFailure(kernel, datasetMib, difference);
  }

  private Rate rate(long checkedWords) {
    if (eventNanos <= 0) {
      throw Failure.STOPPED.error(
          "the device's events report no time, so there is no rate. Try the other lane or a newer"
              + " driver.");
    }
    boolean byReference = loaded.pack().algorithm().isPresent();
    boolean verified = byReference || !loaded.vectors().at(datasetMib).isEmpty();
    return new Rate(
        datasetMib,
        batches * batch,
        eventNanos / 1e9,
        messageNanos == 0 ? null : messageNanos / 1e9,
        mhashPerS(eventNanos),
        mhashPerS(wallNanos),
        checkedHashes,
        checkedWords,
        byReference ? Rate.BY_REFERENCE : verified ? Rate.BY_VECTORS : null,
        byReference && checkedHashes > 0 ? Chance.errorBound(checkedHashes) : null,
        batches,
        batch,
        Text.hex(firstNonce.orElseThrow()),
        times.statistics().orElse(null),
        times.points(),
        // The sensors cover the message writer too, which is charged its share of the time.
        telemetry.apply(Math.round(batches * batch * (1 + (double) messageNanos / eventNanos))),
        verified ? null : "the pack has no reference, and no vectors at this size",
        loaded.pack().algorithm().flatMap(algorithm -> algorithm.caveat(datasetMib)).orElse(null),
        kernel.batches.whyIdle(batch).orElse(null),
        null);
  }

  private double mhashPerS(long nanos) {
    return batches * batch * 1e3 / Math.max(1, nanos);
  }
}
