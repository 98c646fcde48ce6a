package gpubench.child.timing;

import gpubench.child.gate.Gate;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.SpotCheck;
import gpubench.child.probe.Probe;
import gpubench.child.task.SampleSize;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Role;
import gpubench.results.Ceiling;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Telemetry;
import gpubench.stats.Chance;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One kernel that is being timed at one size. It supplies the batches for {@link KernelTimer}, adds
 * up their times, and turns them into a {@link Rate}.
 *
 * <p>The rate is the number of hashes over the sum of the launches' event times. Two rules keep it
 * honest. Only a {@link Gate.Verified} kernel can be timed. And no rate is handed out until a
 * sample of the timed batches' own results has passed its {@link SpotCheck}. A rate that cannot be
 * checked is marked as unverified.
 */
public final class TimedKernel extends LaunchSeries implements AutoCloseable {
  // After a slow interim check, the next one waits for this many times its length.
  private static final int SLOW_CHECK_SPACING = 100;

  final ClockCheck clocks = new ClockCheck();
  final HashKernel kernel;
  @Nullable TimedProbe probe;

  private final LoadedPack loaded;
  private final KernelOutput output;
  private final TimeSeries times;
  private final int sizeMib;
  private final int batch;
  private final SampleSize sampleSize;
  private final SpotCheck spotCheck;

  private final long[] stageNanos;
  private String firstNonce = "";
  private long messageNanos;
  private long wallNanos;
  private int checkedHashes;
  private volatile long nextInterimCheck;
  private LongFunction<@Nullable Telemetry> telemetry = _ -> null;
  private CompletableFuture<Void> interimCheck = CompletableFuture.completedFuture(null);

  /** Sizes the batch and warms the device up. */
  public TimedKernel(Gate.Verified verified, int sizeMib, SampleSize sampleSize) {
    this(verified, sizeMib, verified.kernel.batchSize(sizeMib), sampleSize);
  }

  /** The batch is as near to that size as the kernel allows. */
  TimedKernel(Gate.Verified verified, int sizeMib, int wantedBatch, SampleSize sampleSize) {
    this.sampleSize = sampleSize;
    kernel = verified.kernel;
    loaded = kernel.loaded;
    this.sizeMib = sizeMib;
    batch = kernel.batches.allowed(wantedBatch);
    verified.requireAt(sizeMib);
    stageNanos = new long[kernel.pipeline.stages().size()];
    times = new TimeSeries(batch);
    nextInterimCheck = kernel.clock().nanos();
    output = KernelOutput.of(kernel, sizeMib);
    spotCheck = output.startSpotCheck(batch, sampleSize);
    latestNanos = spotCheck.warmUpNanos();
  }

  /** Uses batches that last up to that long, if that is shorter than usual. */
  public static TimedKernel lasting(
      long nanos, Gate.Verified verified, int sizeMib, SampleSize sampleSize) {
    HashKernel kernel = verified.kernel;
    boolean shorter = nanos < LaunchLength.ofABatch(kernel.openDevice.info());
    int batch = shorter ? kernel.batches.lasting(nanos, sizeMib) : kernel.batchSize(sizeMib);
    return new TimedKernel(verified, sizeMib, batch, sampleSize);
  }

  /** Uses batches of the whole waves that fit in that many nonces. */
  public static TimedKernel ofAbout(
      int nonces, Gate.Verified verified, int sizeMib, SampleSize sampleSize) {
    verified.kernel.prepare(sizeMib);
    return new TimedKernel(
        verified, sizeMib, verified.kernel.batches.near(nonces, sizeMib), sampleSize);
  }

  /** Starts to time another kernel with the same size and batch. */
  public TimedKernel alike(Gate.Verified other, SampleSize sample) {
    return new TimedKernel(other, sizeMib, batch, sample);
  }

  /** Sets the source of the rate's telemetry, which is told how many hashes it covers. */
  public void setTelemetry(LongFunction<@Nullable Telemetry> summary) {
    telemetry = summary;
  }

  /** Lets the probe take turns with the kernel, for that share of the kernel's time. */
  public void alternateWith(Probe.Chosen chosen, double share) {
    probe = new TimedProbe(chosen, share, this);
  }

  /** Builds the dataset again if another size has taken its place. */
  public void prepare() {
    kernel.prepare(sizeMib);
  }

  /** Estimates how many launches fit in that many seconds, including those that have been made. */
  double launchesWithin(double seconds) {
    return counted == 0
        ? Math.max(1, seconds * 1e9 / Math.max(1, latestNanos))
        : counted + (seconds * 1e9 - spentNanos) / Math.max(1, wallNanos / counted);
  }

  /** Estimates how long it will take until that many launches have been counted. */
  double secondsUntil(double planned) {
    double spent = (double) (spentNanos + (probe == null ? 0 : probe.spentNanos));
    return Math.max(0, planned - (double) counted) * spent / 1e9 / (double) Math.max(1, counted);
  }

  @Override
  int l2FetchBytes() {
    return kernel.shape.l2FetchBytes();
  }

  boolean reaches(double precision) {
    return times.statistics().filter(statistics -> statistics.reaches(precision)).isPresent();
  }

  @Override
  Supplier<Elapsed> launch() {
    SpotCheck.QueuedBatch queued = spotCheck.launch();
    if (firstNonce.isEmpty()) {
      firstNonce = Text.hex(queued.job().firstNonce());
    }
    return () -> {
      long messagesBefore = kernel.messageNanos();
      long[] before = kernel.stageNanos();
      long nanos = queued.hashing().awaitNanos();
      long[] after = kernel.stageNanos();
      Arrays.setAll(stageNanos, stage -> stageNanos[stage] + after[stage] - before[stage]);
      long messages = kernel.messageNanos() - messagesBefore;
      return new Elapsed(nanos, messages, queued.checking().awaitNanos());
    };
  }

  @Override
  void count(Elapsed elapsed, long launchWallNanos) {
    super.count(elapsed, launchWallNanos);
    times.add(elapsed.nanos());
    messageNanos += elapsed.messageNanos();
    wallNanos += launchWallNanos;
  }

  /** Returns each batch's Mhash/s. The rates are provisional until the hashes have been checked. */
  public List<Double> batchRates() {
    return times.points().mhashPerS();
  }

  /** Returns this kernel's rate over the other's, for each pair of batches so far. */
  List<Double> ratiosOver(TimedKernel other) {
    List<Double> own = batchRates();
    List<Double> others = other.batchRates();
    return IntStream.range(0, own.size()).mapToObj(i -> own.get(i) / others.get(i)).toList();
  }

  /** Returns the rate by device events so far, whose hashes have not been checked yet. */
  double mhashPerS() {
    return counted * batch * 1e3 / Math.max(1, eventNanos);
  }

  /**
   * Computes the rate so far, and passes it on once another thread has checked its hashes. No
   * launch may be in the queue. A wrong hash fails the next call, or {@link #checkedRate}.
   */
  void checkInBackground(Consumer<Rate> soFar) {
    // The device must not wait for a slow reference.
    if (!interimCheck.isDone() || kernel.clock().nanos() - nextInterimCheck < 0) {
      return;
    }
    awaitInterimCheck();
    SpotCheck.Evidence evidence = spotCheck.read(false);
    checkedHashes += evidence.newHashes();
    Rate rate = rate(0);
    // A slow reference takes a core from a CPU device for longer than a launch.
    int speed =
        loaded.reference().map(cpu -> cpu.hashesPerSecond(sizeMib)).orElse(Integer.MAX_VALUE);
    int spacing = kernel.openDevice.isCpu() && speed < LaunchSize.SMALLEST ? SLOW_CHECK_SPACING : 0;
    interimCheck =
        CompletableFuture.runAsync(
            () -> {
              long start = kernel.clock().nanos();
              output.failOn(evidence.difference().get());
              nextInterimCheck = start + spacing * (kernel.clock().nanos() - start);
              soFar.accept(rate);
            });
  }

  /** Returns the rate after checking the sample and the tables. Throws if either is wrong. */
  public Rate checkedRate() {
    checkTheSample();
    // A shortcut kernel is timed beside the honest one, whose check covers the tables of both.
    if (!kernel.role.equals(Role.HONEST)) {
      return rate(0);
    }
    return rate(new MemoryCheck(loaded, kernel.pipeline, sizeMib).requireIntact("after timing"));
  }

  /** Returns the rate after checking only the sample, and not the tables. */
  public Rate spotCheckedRate() {
    checkTheSample();
    return rate(0);
  }

  private void checkTheSample() {
    awaitInterimCheck();
    long start = kernel.clock().nanos();
    int enough = checkedHashes + sampleSize.hashes();
    while (true) {
      SpotCheck.Evidence evidence = spotCheck.read(true);
      checkedHashes += evidence.newHashes();
      Supplier<Optional<String>> judge = evidence.difference();
      // Any work of the reference must run under the reference's deadline, and not the device's.
      output.failOn(loaded.withReference(_ -> judge.get()).orElseGet(judge));
      boolean outOfTime = kernel.clock().secondsSince(start) >= sampleSize.seconds();
      if (evidence.newHashes() == 0 || checkedHashes >= enough || outOfTime) {
        return;
      }
    }
  }

  @Override
  public void close() {
    spotCheck.close();
  }

  private void awaitInterimCheck() {
    try {
      kernel.openDevice.watchdog.awaitReference(interimCheck::join);
    } catch (CompletionException e) {
      throw BenchException.from(e);
    }
  }

  private Rate rate(long checkedWords) {
    if (eventNanos <= 0) {
      throw new StoppedException(
          "the device's events report no time, so there is no rate. Try a newer driver, or on an"
              + " NVIDIA card the other --lane.");
    }
    Statistics statistics = times.statistics().orElse(null);
    Ceiling ceiling =
        probe != null && probe.counted > 0 ? probe.ceiling(mhashPerS(), statistics) : null;
    boolean byReference = loaded.reference().isPresent();
    Optional<String> unverified = spotCheck.whyUnverified();
    if (!byReference && kernel.vectorsAt(sizeMib).isEmpty()) {
      boolean hasOne = loaded.whyNoReference().isPresent();
      unverified = Optional.of(hasOne ? Rate.REFERENCE_DOES_NOT_RUN : Rate.NO_REFERENCE);
    }
    String checkedBy = byReference ? Rate.BY_REFERENCE : Rate.BY_VECTORS;
    boolean hasABound = byReference && unverified.isEmpty() && checkedHashes > 0;
    Optional<String> doubt = clocks.disagreement(kernel.openDevice);
    if (doubt.isEmpty() && ceiling != null) {
      doubt = ceiling.contradiction();
    }
    // The sensors also cover the message writer and the probe, which are charged by their time.
    double otherShare =
        (double) (messageNanos + (probe == null ? 0 : probe.eventNanos)) / eventNanos;
    Rate.InFlight round = kernel.inFlight.map(rounds -> rounds.best(sizeMib)).orElse(null);
    return new Rate(
        sizeMib,
        new Rate.Timing(
            counted * batch,
            eventNanos / 1e9,
            messageNanos == 0 ? null : messageNanos / 1e9,
            stageNanos.length == 1 ? null : stages(),
            mhashPerS(),
            counted * batch * 1e3 / Math.max(1, wallNanos)),
        new Rate.Checks(
            checkedHashes,
            checkedWords,
            unverified.isPresent() ? null : checkedBy,
            hasABound ? Chance.errorBound(checkedHashes) : null),
        new Rate.Launches(counted, batch, round, firstNonce),
        statistics,
        times.points(),
        telemetry.apply(Math.round((counted + impossible) * batch * (1 + otherShare))),
        new Rate.Caveats(
            unverified.orElse(null),
            doubt.orElse(null),
            leftOut(),
            loaded.pack.algorithm().flatMap(algorithm -> algorithm.caveat(sizeMib)).orElse(null),
            kernel.batches.whyIdle(batch).orElse(null)),
        ceiling == null ? null : Outcome.of(ceiling));
  }

  private List<Rate.Stage> stages() {
    double all = (double) Math.max(1, LongStream.of(stageNanos).sum());
    List<Rate.Stage> stages = new ArrayList<>();
    for (Invocation stage : kernel.pipeline.stages()) {
      stages.add(new Rate.Stage(stage.entry(), stageNanos[stages.size()] / all));
    }
    return stages;
  }

  private Rate.@Nullable LeftOut leftOut() {
    long allPaused = paused + (probe == null ? 0 : probe.paused);
    long allImpossible = impossible + (probe == null ? 0 : probe.impossible);
    return allPaused + allImpossible == 0 ? null : new Rate.LeftOut(allPaused, allImpossible);
  }
}
