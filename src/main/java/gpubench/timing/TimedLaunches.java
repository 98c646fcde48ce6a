package gpubench.timing;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.Device;
import gpubench.gate.Gate;
import gpubench.gate.MemoryCheck;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.LoadedPack;
import gpubench.recipe.Role;
import gpubench.result.Rate;
import gpubench.stats.TimeSeries;
import gpubench.telemetry.Telemetry;
import gpubench.text.Text;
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
  private final SpotCheck spotCheck;
  private OptionalLong firstNonce = OptionalLong.empty();
  private @Nullable Job lastJob;
  private long batches;
  private long eventNanos;
  private long messageNanos;
  private long wallNanos;
  private int checkedHashes;
  private LongFunction<@Nullable Telemetry> telemetry = _ -> null;
  private CompletableFuture<Void> interimCheck = CompletableFuture.completedFuture(null);

  /** Sizes the batch and warms the device up. */
  public TimedLaunches(Gate.Verified verified, int datasetMib) {
    this(verified, datasetMib, verified.kernel.batchSize(datasetMib));
  }

  /** The batch is as near to that size as the kernel allows. */
  TimedLaunches(Gate.Verified verified, int datasetMib, int wantedBatch) {
    kernel = verified.kernel;
    loaded = kernel.loaded;
    this.datasetMib = datasetMib;
    batch = kernel.batches.allowed(wantedBatch);
    times = new TimeSeries(batch);
    kernel.runUntimed(datasetMib, batch);
    spotCheck = SpotCheck.of(kernel, datasetMib, batch);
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
    Device.Launch launch = kernel.launch(datasetMib, job);
    spotCheck.offer(job);
    lastJob = job;
    return () -> {
      long before = kernel.messageNanos();
      long nanos = launch.awaitNanos();
      messageNanos += kernel.messageNanos() - before;
      return nanos;
    };
  }

  /** Call this on the kernel that launched last, whose hashes are still in the output buffer. */
  void sampleLastLaunch() {
    spotCheck.offerLast(requireNonNull(lastJob));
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
    sampleLastLaunch();
    SpotCheck.Evidence evidence = readSample(false);
    Rate rate = rate(0);
    interimCheck =
        CompletableFuture.runAsync(
            () -> {
              requireRight(evidence);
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
    requireRight(readSample(true));
    return rate(0);
  }

  @Override
  public void close() {
    spotCheck.close();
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

  private void requireRight(SpotCheck.Evidence evidence) {
    evidence
        .difference()
        .get()
        .ifPresent(
            difference -> {
              throw spotCheckFailure(kernel, datasetMib, difference);
            });
  }

  private Rate rate(long checkedWords) {
    if (eventNanos <= 0) {
      throw Failure.STOPPED.error(
          "the device's events report no time, so there is no rate. Try the other lane or a newer"
              + " driver.");
    }
    return new Rate(
        datasetMib,
        batches * batch,
        eventNanos / 1e9,
        messageNanos == 0 ? null : messageNanos / 1e9,
        mhashPerS(eventNanos),
        mhashPerS(wallNanos),
        checkedHashes,
        checkedWords,
        batches,
        batch,
        Text.hex(firstNonce.orElseThrow()),
        times.statistics().orElse(null),
        times.points(),
        // The sensors cover the message writer too, which is charged its share of the time.
        telemetry.apply(Math.round(batches * batch * (1 + (double) messageNanos / eventNanos))),
        spotCheck.unverified().orElse(null),
        loaded
            .pack()
            .algorithm()
            .flatMap(algorithm -> algorithm.caveat(datasetMib))
            .or(spotCheck::caveat)
            .orElse(null),
        kernel.batches.whyIdle(batch).orElse(null),
        null);
  }

  private double mhashPerS(long nanos) {
    return batches * batch * 1e3 / Math.max(1, nanos);
  }
}
