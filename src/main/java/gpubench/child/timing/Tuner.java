package gpubench.child.timing;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.task.SampleSize;
import gpubench.child.task.TuningLimit;
import gpubench.child.task.TuningState;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.results.Rate;
import gpubench.results.Tuning;
import gpubench.stats.Quantiles;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tries a pack's candidates one setting at a time, each against the best so far. The two take
 * turns, so that a noisy host or a warming card favours neither.
 */
public final class Tuner {

  private static final double MARGIN = 1.003;
  // On a noisy host, passing over a lead like this costs more than adopting a lucky equal.
  private static final double CLEAR_MARGIN = 1.02;
  private static final long LAUNCH_NANOS = 25_000_000;
  private static final int MOST_STRETCH = 6;
  private static final int LEAST_PAIRS = 4;
  // Compiles that are not charged may take this many times the search's own seconds.
  private static final int COMPILE_ALLOWANCE = 3;

  private final boolean gpu;

  private final LoadedPack loaded;
  private final HashKernel original;
  private final int datasetMib;
  private final TuningLimit limit;
  private final boolean shapeIsPinned;
  private final Progress progress;
  private final List<Tuning.Candidate> candidates = new ArrayList<>();
  private final Set<Variant> seen = new HashSet<>();
  private Gate.Verified best;
  private int batch;
  private int pairs;
  private long start = System.nanoTime();
  private int movesMade;
  private double allCompileSeconds;
  private Consumer<TuningState> reports = _ -> {};

  /** Starts from a kernel that has passed the gate. */
  public Tuner(Gate.Verified gated, int datasetMib, TuningLimit limit, boolean shapeIsPinned) {
    best = gated;
    original = gated.kernel;
    loaded = original.loaded;
    progress = loaded.openDevice().progress();
    this.datasetMib = datasetMib;
    this.limit = limit;
    this.shapeIsPinned = shapeIsPinned;
    // A GPU's timings are steady. A CPU shares its cores and memory, so it takes more turns.
    gpu = loaded.openDevice().device().info().kind() == DeviceInfo.Kind.GPU;
    pairs = gpu ? LEAST_PAIRS : 16;
  }

  /**
   * Searches, and leaves the winner in use. The winner has passed the vectors in the batches that
   * will be timed.
   *
   * @param earlier {@link TuningState#START}, or the state that a crashed process last reported
   * @param reports gets the search's state before each candidate runs on the device
   */
  public Tuning resume(TuningState earlier, Consumer<TuningState> reports) {
    this.reports = reports;
    // A stall of the host must not shrink the batches until they no longer fill the device.
    batch =
        Math.max(
            original.batchSize(datasetMib) / 8, original.batches.lasting(LAUNCH_NANOS, datasetMib));
    seen.add(original.shape.variant());
    double launchSeconds = timeTheDefault();
    if (original.inFlight.isPresent()) {
      // A round cannot be cut short, so slow hashes take fewer turns.
      pairs = Math.clamp((long) (pairs * LAUNCH_NANOS / 1e9 / launchSeconds), LEAST_PAIRS, pairs);
    }
    TuningBudget budget = budget(launchSeconds);
    if (earlier.movesMade() > 0) {
      takeOver(earlier);
      budget.addEarlierCompiles(allCompileSeconds);
    }
    List<Runnable> moves = moves(budget);
    while (movesMade < moves.size()) {
      moves.get(movesMade++).run();
    }
    if (!best.kernel.equals(original)) {
      adoptWinner();
    }
    return new Tuning(
        loaded.kernel(original.role).shape.variant().toString(), elapsedSeconds(), candidates);
  }

  /** Returns a move for each value of a setting, and then one for each rival shape. */
  private List<Runnable> moves(TuningBudget budget) {
    Map<String, Queue<Integer>> untried = new LinkedHashMap<>();
    original
        .shape
        .tuning()
        .settings()
        .forEach(
            (setting, values) ->
                untried.put(
                    setting,
                    values.stream()
                        .filter(
                            value ->
                                !value.equals(original.shape.variant().settings().get(setting)))
                        .collect(Collectors.toCollection(ArrayDeque::new))));
    // A value of every setting before the next of any, so that a short search still tries them all.
    List<Runnable> moves = new ArrayList<>();
    while (untried.values().stream().anyMatch(values -> !values.isEmpty())) {
      untried.forEach(
          (setting, values) -> {
            Integer value = values.poll();
            if (value != null) {
              moves.add(() -> consider(setting, value, budget));
            }
          });
    }
    List<Feature> features = loaded.openDevice().device().info().features();
    for (Shape shape : loaded.pack().shapes()) {
      if (!shapeIsPinned
          && original.shape.tuning().rivals().contains(shape.name())
          && features.contains(shape.requires())) {
        moves.add(() -> consider(shape.tunedAs(original.role), budget));
      }
    }
    return moves;
  }

  /** Takes the earlier verdicts and builds their best variant again, free of charge. */
  private void takeOver(TuningState earlier) {
    Tuning soFar = earlier.soFar();
    candidates.clear();
    candidates.addAll(soFar.candidates());
    candidates.forEach(candidate -> seen.add(Variant.parse(candidate.variant()).orElseThrow()));
    movesMade = earlier.movesMade();
    allCompileSeconds = earlier.compileSeconds();
    long earlierNanos = (long) (soFar.seconds() * 1e9);
    start = System.nanoTime() - earlierNanos;
    if (!soFar.chosen().equals(soFar.defaultVariant())) {
      Shape shape = loaded.shape(original.role, soFar.winner());
      reportRunning(shape);
      try {
        HashKernel kernel = original.variant(shape);
        best = pass(kernel, kernel.batches.near(batch, datasetMib));
      } catch (BenchException e) {
        drop(shape, e);
      }
      start = System.nanoTime() - earlierNanos;
    }
  }

  /** Tells the parent which candidates to drop if this process is lost before its next report. */
  private void reportRunning(Shape... shapes) {
    List<String> running =
        Stream.of(shapes)
            .map(Shape::variant)
            .filter(variant -> !variant.equals(original.shape.variant()))
            .map(Variant::toString)
            .toList();
    Tuning soFar =
        new Tuning(
            best.kernel.shape.variant().toString(), elapsedSeconds(), List.copyOf(candidates));
    reports.accept(new TuningState(soFar, movesMade, allCompileSeconds, running));
  }

  /**
   * The kernel that {@link #resume} left in use, unless the winner was dropped at its last gate.
   */
  public Optional<Gate.Verified> replacement() {
    return Optional.of(best).filter(winner -> winner.kernel.equals(loaded.kernel(original.role)));
  }

  /** Records the default variant's rate, and returns the seconds of one of its launches. */
  private double timeTheDefault() {
    try (TimedLaunches alone = timed(best)) {
      Timer.forBatches("tuning", List.of(alone), 2, progress);
      Rate rate = alone.spotCheckedRate();
      candidates.add(
          new Tuning.Candidate(
              original.shape.variant().toString(), rate.mhashPerS(), null, true, null, null));
      return rate.timing().seconds() / rate.launches().batches();
    }
  }

  private TuningBudget budget(double launchSeconds) {
    double compileSeconds = original.program.buildMs() / 1e3;
    double trialSeconds =
        original.inFlight.isPresent()
            ? (2 * pairs + 10) * launchSeconds
            : (2 * pairs + 5) * LAUNCH_NANOS / 1e9;
    // No trial is less than a wave, so a GPU kernel with long waves needs more time for its search.
    double stretch = gpu ? Math.clamp(1e9 * launchSeconds / LAUNCH_NANOS, 1, MOST_STRETCH) : 1;
    double allowance = limit.strict() ? 0 : COMPILE_ALLOWANCE * limit.seconds();
    if (!gpu) {
      // Most compiles for a CPU are slow, so only one is free of charge, to keep its runs short.
      allowance = Math.min(allowance, compileSeconds);
    }
    return new TuningBudget(stretch * limit.seconds(), allowance, compileSeconds, trialSeconds);
  }

  private void consider(String setting, int value, TuningBudget budget) {
    Shape shape = best.kernel.shape.with(setting, value, "tuning");
    if (!seen.contains(shape.variant()) && best.kernel.ignores(setting, shape)) {
      skip(shape, "the kernel ignores " + setting);
    } else {
      consider(shape, budget);
    }
  }

  private void skip(Shape shape, String reason) {
    candidates.add(
        new Tuning.Candidate(shape.variant().toString(), null, null, false, null, reason));
  }

  private void consider(Shape shape, TuningBudget budget) {
    if (!seen.add(shape.variant())) {
      return;
    }
    double before = elapsedSeconds();
    if (!budget.allows(before, !best.kernel.sharesProgramWith(shape))) {
      skip(shape, "no time was left");
      return;
    }
    reportRunning(shape);
    HashKernel loser = null;
    double compileSeconds = 0;
    try {
      HashKernel kernel = best.kernel.variant(shape);
      compileSeconds = elapsedSeconds() - before;
      loser = kernel;
      Gate.Verified challenger = pass(kernel, kernel.batches.near(batch, datasetMib));
      if (beatsTheBest(challenger)) {
        loser = best.kernel;
        best = challenger;
      }
    } catch (BenchException e) {
      drop(shape, e);
    }
    if (loser != null && !loser.equals(original)) {
      loser.close();
    }
    allCompileSeconds += compileSeconds;
    budget.record(compileSeconds, elapsedSeconds() - before - compileSeconds);
  }

  private boolean beatsTheBest(Gate.Verified challenger) {
    // The challenger warms up first and alone, so that a fault of its own is not shared with the
    // best.
    try (TimedLaunches tried = timed(challenger)) {
      reportRunning(challenger.kernel.shape, best.kernel.shape);
      return beatsTheBest(challenger, tried);
    }
  }

  private boolean beatsTheBest(Gate.Verified challenger, TimedLaunches tried) {
    try (TimedLaunches held = timed(best)) {
      Timer.forBatches("tuning", List.of(held, tried), pairs, progress);
      Rate rate = tried.spotCheckedRate();
      List<Double> heldRates = held.spotCheckedRate().series().mhashPerS();
      List<Double> ratios =
          IntStream.range(0, pairs)
              .mapToObj(i -> rate.series().mhashPerS().get(i) / heldRates.get(i))
              .toList();
      double ratio = Quantiles.median(ratios);
      long ahead = ratios.stream().filter(each -> each > 1).count();
      boolean wins = ratio > CLEAR_MARGIN || (ratio > MARGIN && ahead >= pairs * 3 / 4);
      candidates.add(
          new Tuning.Candidate(
              challenger.kernel.shape.variant().toString(),
              rate.mhashPerS(),
              ratio,
              wins,
              null,
              null));
      return wins;
    }
  }

  // Each variant has waves of its own, and would lose on a launch that left one half empty.
  private TimedLaunches timed(Gate.Verified variant) {
    return new TimedLaunches(
        variant, datasetMib, variant.kernel.batches.near(batch, datasetMib), SampleSize.LEAST);
  }

  private void adoptWinner() {
    HashKernel winner = best.kernel;
    reportRunning(winner.shape);
    try {
      best = pass(winner, winner.batchSize(loaded.pack().datasetMib()));
      loaded.use(winner);
    } catch (BenchException e) {
      drop(winner.shape, e);
      winner.close();
    }
  }

  private static Gate.Verified pass(HashKernel kernel, int batch) {
    Gate.Verdict verdict = Gate.checkVariant(kernel, batch);
    return verdict
        .kernel()
        .orElseThrow(
            () -> new WrongResultsException(verdict.result().firstFailure().orElseThrow()));
  }

  // A fault has ruined the context, so the parent must continue the search in a new process.
  private void drop(Shape shape, BenchException cause) {
    if (cause instanceof StoppedException) {
      throw cause;
    }
    if (cause instanceof WrongResultsException && !defaultStillPasses(shape)) {
      throw new StoppedException(
          "it gave wrong hashes, and so did the default after it, as if it had overwritten the"
              + " dataset: %s",
          cause.getMessage());
    }
    progress.detail(cause.getMessage());
    candidates.add(
        new Tuning.Candidate(
            shape.variant().toString(), null, null, false, cause.getMessage(), null));
  }

  /** A wrong candidate may have written into the tables, which only a new process builds again. */
  private boolean defaultStillPasses(Shape suspect) {
    reportRunning(suspect);
    return Gate.checkVariant(original, original.batches.near(batch, datasetMib))
        .kernel()
        .isPresent();
  }

  private double elapsedSeconds() {
    return (System.nanoTime() - start) / 1e9;
  }
}
