package gpubench.child.timing;

import gpubench.child.gate.Gate;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.WriteCheck;
import gpubench.child.probe.ChosenProbe;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.results.Ceiling;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Telemetry;
import gpubench.stats.Chance;
import gpubench.stats.TimeSeries;
import gpubench.system.HostClock;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The timed launches of one kernel at one dataset size. */
public final class TimedLaunches extends LaunchSeries implements AutoCloseable {
  private static final int SLOW_CHECK_SPACING = 100;

  final ClockCheck clocks;

  private final LoadedPack loaded;
  private final HashKernel kernel;
  private final TimeSeries times;
  private final int datasetMib;
  private final int batch;
  private final SampleSize sampleSize;
  private final SpotCheck spotCheck;
  private final @Nullable WriteCheck writeCheck;
  private OptionalLong firstNonce = OptionalLong.empty();

  private Optional<TimedProbe> probe = Optional.empty();
  private final long[] stageNanos;
  private long messageNanos;
  private long wallNanos;
  private int checkedHashes;
  private volatile long nextInterimCheck = System.nanoTime();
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
    verified.requireAt(datasetMib);
    stageNanos = new long[kernel.pipeline.stages().size()];
    times = new TimeSeries(batch);
    writeCheck =
        loaded.recipe().result() instanceof ResultLayout.Digest
            ? new WriteCheck(loaded.openDevice())
            : null;
    clocks = new ClockCheck(loaded.openDevice());
    latestNanos = kernel.launch(datasetMib, kernel.newJob(batch)).awaitNanos();
    spotCheck = SpotCheck.of(kernel, datasetMib, batch, latestNanos, sampleSize);
  }

  /** Its launches last up to that long, where that is less than usual. */
  public static TimedLaunches lasting(
      long nanos, Gate.Verified verified, int datasetMib, SampleSize sampleSize) {
    return nanos < LaunchLength.targetNanos()
        ? new TimedLaunches(
            verified, datasetMib, verified.kernel.batches.lasting(nanos, datasetMib), sampleSize)
        : new TimedLaunches(verified, datasetMib, sampleSize);
  }

  /** Returns the launches of another kernel, with the same size and batch. */
  public TimedLaunches alike(Gate.Verified other, SampleSize sample) {
    return new TimedLaunches(other, datasetMib, batch, sample);
  }

  /** Names what the sensors say of a number of hashes, for the rates to carry. */
  public void setTelemetry(LongFunction<@Nullable Telemetry> summary) {
    telemetry = summary;
  }

  /** Lets the probe take turns with the kernel, for that share of the kernel's time. */
  public void alternateWith(ChosenProbe chosen, double share) {
    probe = Optional.of(new TimedProbe(chosen, share, this));
  }

  /** Builds the dataset again if another size has taken its place. */
  public void prepare() {
    loaded.setup().prepare(kernel.pipeline, datasetMib);
  }

  HostClock clock() {
    return loaded.openDevice().clock();
  }

  Optional<LaunchSeries> probeIfDue(double planned) {
    return probe.filter(other -> other.isDue(planned)).map(LaunchSeries.class::cast);
  }

  /** Returns how many launches there will be in all, as far as that can be told yet. */
  double launchesWithin(double seconds) {
    return counted == 0
        ? Math.max(1, seconds * 1e9 / Math.max(1, latestNanos))
        : counted + (seconds * 1e9 - spentNanos) / Math.max(1, wallNanos / counted);
  }

  double secondsUntil(double planned) {
    long spent = spentNanos + probe.map(other -> other.spentNanos).orElse(0L);
    return Math.max(0, planned - (double) counted)
        * (double) spent
        / 1e9
        / (double) Math.max(1, counted);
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
      long messagesBefore = kernel.messageNanos();
      long checksBefore = checkNanos();
      List<Long> before = kernel.stageNanos();
      long nanos = launch.awaitNanos();
      List<Long> after = kernel.stageNanos();
      Arrays.setAll(stageNanos, stage -> stageNanos[stage] + after.get(stage) - before.get(stage));
      return new Elapsed(
          nanos,
          kernel.messageNanos() - messagesBefore,
          checkNanos() - checksBefore + keeping.awaitNanos());
    };
  }

  @Override
  void count(Elapsed elapsed, long launchWallNanos) {
    super.count(elapsed, launchWallNanos);
    times.add(elapsed.nanos());
    messageNanos += elapsed.messageNanos();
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
    // The device must not wait for a slow reference.
    if (!interimCheck.isDone() || System.nanoTime() - nextInterimCheck < 0) {
      return;
    }
    awaitInterimCheck();
    requireAllWritten();
    SpotCheck.Evidence evidence = readSample(false);
    Rate rate = rate(0);
    int spacing = wouldSlowTheDevice() ? SLOW_CHECK_SPACING : 0;
    interimCheck =
        CompletableFuture.runAsync(
            () -> {
              long start = System.nanoTime();
              evidence.difference().get().ifPresent(this::fail);
              nextInterimCheck = start + spacing * (System.nanoTime() - start);
              soFar.accept(rate);
            });
  }

  /** A slow reference takes a core from a CPU device for longer than a launch. */
  private boolean wouldSlowTheDevice() {
    return loaded.openDevice().device().info().kind() == DeviceInfo.Kind.CPU
        && loaded
            .reference()
            .filter(reference -> reference.hashesPerSecond(datasetMib) < LaunchSize.SMALLEST)
            .isPresent();
  }

  /** Checks the sample and the stored tables, or fails with {@code WRONG_RESULTS}. */
  public Rate checkedRate() {
    checkTheSample();
    // The inline kernel reads only the cache, which the honest kernel beside it covers.
    return rate(
        kernel.role.equals(Role.HONEST)
            ? new MemoryCheck(loaded, kernel.pipeline, datasetMib).requireIntact("after timing")
            : 0);
  }

  /** Checks the sample alone. */
  public Rate spotCheckedRate() {
    checkTheSample();
    return rate(0);
  }

  private void checkTheSample() {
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
  }

  @Override
  public void close() {
    spotCheck.close();
    Optional.ofNullable(writeCheck).ifPresent(WriteCheck::close);
  }

  public static BenchException spotCheckFailure(
      HashKernel kernel, int datasetMib, String difference) {
    Pack pack = kernel.loaded.pack();
    String code =
        pack.spec().commands().containsKey(PackSpec.REFERENCE)
            ? "the kernel or its reference"
            : "the kernel";
    String suspect =
        datasetMib == pack.datasetMib()
            ? ", so suspect an edit to " + code
            : " at " + pack.datasetMib() + " MiB, so suspect how " + code + " handles this size";
    return new WrongResultsException(
        "spot check: FAIL for %s%s (%s). It passed the vectors%s, or %s.",
        pack.title(kernel.role),
        datasetMib == 0 ? "" : " at " + datasetMib + " MiB",
        difference,
        suspect,
        kernel.loaded.openDevice().device().info().kind() == DeviceInfo.Kind.CPU
            ? "the OpenCL runtime's compiler"
            : "the card's memory and clocks");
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

  private long checkNanos() {
    return writeCheck == null ? 0 : writeCheck.nanos();
  }

  private @Nullable Ceiling ceiling() {
    return probe
        .filter(other -> other.counted > 0)
        .map(other -> other.ceiling(mhashPerS(eventNanos), times.statistics().orElse(null)))
        .orElse(null);
  }

  private Rate rate(long checkedWords) {
    if (eventNanos <= 0) {
      throw new StoppedException(
          "the device's events report no time, so there is no rate. Try a newer driver, or on an"
              + " NVIDIA card the other --lane.");
    }
    Ceiling ceiling = ceiling();
    boolean byReference = loaded.reference().isPresent();
    Optional<String> gap =
        byReference || !loaded.vectors().at(datasetMib).isEmpty()
            ? spotCheck.gap()
            : Optional.of(
                loaded.whyNoReference().isPresent()
                    ? Rate.REFERENCE_DOES_NOT_RUN
                    : Rate.NO_REFERENCE);
    // The sensors cover the message writer and the probe too, which are charged their share of the
    // time.
    double otherShare =
        (double) (messageNanos + probe.map(other -> other.eventNanos).orElse(0L)) / eventNanos;
    return new Rate(
        datasetMib,
        new Rate.Timing(
            counted * batch,
            eventNanos / 1e9,
            messageNanos == 0 ? null : messageNanos / 1e9,
            stageNanos.length == 1 ? null : stages(),
            mhashPerS(eventNanos),
            mhashPerS(wallNanos)),
        new Rate.Checks(
            checkedHashes,
            checkedWords,
            gap.isPresent() ? null : byReference ? Rate.BY_REFERENCE : Rate.BY_VECTORS,
            byReference && gap.isEmpty() && checkedHashes > 0
                ? Chance.errorBound(checkedHashes)
                : null),
        new Rate.Launches(
            counted,
            batch,
            kernel.inFlight.map(rounds -> rounds.best(datasetMib)).orElse(null),
            Text.hex(firstNonce.orElseThrow())),
        times.statistics().orElse(null),
        times.points(),
        telemetry.apply(Math.round((counted + impossible) * batch * (1 + otherShare))),
        new Rate.Caveats(
            gap.orElse(null),
            clocks
                .disagreement()
                .or(() -> Optional.ofNullable(ceiling).flatMap(Ceiling::contradiction))
                .orElse(null),
            leftOut(),
            loaded
                .pack()
                .algorithm()
                .flatMap(algorithm -> algorithm.caveat(datasetMib))
                .orElse(null),
            kernel.batches.whyIdle(batch).orElse(null)),
        ceiling == null ? null : Outcome.of(ceiling));
  }

  private List<Rate.Stage> stages() {
    double all = (double) Math.max(1, LongStream.of(stageNanos).sum());
    return IntStream.range(0, stageNanos.length)
        .mapToObj(
            stage ->
                new Rate.Stage(
                    kernel.pipeline.stages().get(stage).entry(), stageNanos[stage] / all))
        .toList();
  }

  private Rate.@Nullable LeftOut leftOut() {
    long allPaused = paused + probe.map(other -> other.paused).orElse(0L);
    long allImpossible = impossible + probe.map(other -> other.impossible).orElse(0L);
    return allPaused + allImpossible == 0 ? null : new Rate.LeftOut(allPaused, allImpossible);
  }

  private double mhashPerS(long nanos) {
    return counted * batch * 1e3 / Math.max(1, nanos);
  }
}
