package gpubench.child.timing;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.task.SampleSize;
import gpubench.child.task.Tune.TuningLimit;
import gpubench.child.task.Tune.TuningState;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the fastest variant of a kernel. It changes one setting of the best variant at a
 * time, such as the group size. Each candidate must pass the vectors, and is then timed in turns
 * with the best so far, so that a noisy host or a warming card favours neither.
 *
 * <p>A candidate may crash the process. So the tuner reports its {@link TuningState} before each
 * one runs, and a new process can {@link #resume} from there.
 */
public final class Tuner {
  // A candidate wins by this factor if it is also ahead in three quarters of the pairs.
  private static final double MARGIN = 1.003;
  // A candidate always wins by this factor. Missing such a lead costs more than a lucky win does.
  private static final double CLEAR_MARGIN = 1.02;
  private static final long LAUNCH_NANOS = 25_000_000;
  private static final int MOST_STRETCH = 6;
  private static final int LEAST_PAIRS = 4;
  // Compiles that are not charged may take this many times the search's own seconds.
  private static final int COMPILE_ALLOWANCE = 3;

  private final boolean gpu;
  private final LoadedPack loaded;
  private final HashKernel original;
  private final int sizeMib;
  private final TuningLimit limit;
  private final boolean shapeIsPinned;
  private final Progress progress;
  private final List<Tuning.Candidate> candidates = new ArrayList<>();
  private final Set<Variant> seen = new HashSet<>();
  private Gate.Verified best;
  private int batch;
  private int pairs;
  private long start;
  private int movesMade;
  private double allCompileSeconds;
  private Consumer<TuningState> reports = _ -> {};

  /** Starts from a kernel that has passed the gate. */
  public Tuner(Gate.Verified gated, int sizeMib, TuningLimit limit, boolean shapeIsPinned) {
    best = gated;
    original = gated.kernel;
    loaded = original.loaded;
    progress = loaded.openDevice.progress;
    start = original.clock().nanos();
    this.sizeMib = sizeMib;
    this.limit = limit;
    this.shapeIsPinned = shapeIsPinned;
    // A GPU's timings are steady. A CPU shares its cores and memory, so it may take more turns.
    gpu = loaded.openDevice.info().kind() == DeviceInfo.Kind.GPU;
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
        Math.max(original.batchSize(sizeMib) / 8, original.batches.lasting(LAUNCH_NANOS, sizeMib));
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
    return soFar(loaded.kernel(original.role));
  }

  private Tuning soFar(HashKernel chosen) {
    return new Tuning(chosen.shape.variant().toString(), elapsedSeconds(), List.copyOf(candidates));
  }

  /** Returns a move for each value of a setting, and then one for each rival shape. */
  private List<Runnable> moves(TuningBudget budget) {
    Map<String, Integer> defaults = original.shape.variant().settings();
    // A turn has one value of every setting, so that even a short search tries all the settings.
    Map<Integer, List<Runnable>> movesByTurn = new TreeMap<>();
    for (var setting : original.shape.tuning().settings().entrySet()) {
      int turn = 0;
      for (Integer value : setting.getValue()) {
        if (!value.equals(defaults.get(setting.getKey()))) {
          Runnable move = () -> consider(setting.getKey(), value, budget);
          movesByTurn.computeIfAbsent(turn++, _ -> new ArrayList<>()).add(move);
        }
      }
    }
    List<Runnable> moves = new ArrayList<>();
    movesByTurn.values().forEach(moves::addAll);
    List<Feature> features = loaded.openDevice.info().features();
    for (Shape shape : loaded.pack.shapes()) {
      if (!shapeIsPinned
          && original.shape.tuning().rivals().contains(shape.name())
          && features.contains(shape.requires())) {
        moves.add(() -> consider(shape.tunedAs(original.role), budget));
      }
    }
    return moves;
  }

  /** Takes over an earlier process's results. Rebuilding its best variant is not charged. */
  private void takeOver(TuningState earlier) {
    Tuning soFar = earlier.soFar();
    candidates.clear();
    candidates.addAll(soFar.candidates());
    candidates.forEach(candidate -> seen.add(Variant.parse(candidate.variant()).orElseThrow()));
    movesMade = earlier.movesMade();
    allCompileSeconds = earlier.compileSeconds();
    long earlierNanos = (long) (soFar.seconds() * 1e9);
    start = original.clock().nanos() - earlierNanos;
    if (!soFar.chosen().equals(soFar.defaultVariant())) {
      Shape shape = loaded.shape(original.role, soFar.winner());
      reportRunning(shape);
      try {
        HashKernel kernel = original.variant(shape);
        best = pass(kernel, kernel.batches.near(batch, sizeMib));
      } catch (BenchException e) {
        drop(shape, e);
      }
      start = original.clock().nanos() - earlierNanos;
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
    reports.accept(new TuningState(soFar(best.kernel), movesMade, allCompileSeconds, running));
  }

  /** Returns the winner, unless it failed its last gate and is not in use. */
  public Optional<Gate.Verified> replacement() {
    return best.kernel.equals(loaded.kernel(original.role)) ? Optional.of(best) : Optional.empty();
  }

  /** Records the default variant's rate, and returns the seconds of one of its launches. */
  private double timeTheDefault() {
    try (TimedKernel alone = timed(best)) {
      KernelTimer.forBatches("tuning", List.of(alone), 2, progress);
      Rate rate = alone.spotCheckedRate();
      String name = original.shape.variant().toString();
      candidates.add(new Tuning.Candidate(name, rate.mhashPerS(), null, true, null, null));
      return rate.timing().seconds() / rate.launches().batches();
    }
  }

  private TuningBudget budget(double launchSeconds) {
    double compileSeconds = original.program.buildMs() / 1e3;
    double trialSeconds =
        original.inFlight.isPresent()
            ? (2 * pairs + 10) * launchSeconds
            : (2 * Math.min(pairs, 2 * LEAST_PAIRS) + 5) * LAUNCH_NANOS / 1e9;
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
      leaveOut(shape, null, "the kernel ignores " + setting);
    } else {
      consider(shape, budget);
    }
  }

  /** Records a candidate that has no rate, with its error or else the reason to skip it. */
  private void leaveOut(Shape shape, @Nullable String error, @Nullable String reason) {
    String name = shape.variant().toString();
    candidates.add(new Tuning.Candidate(name, null, null, false, error, reason));
  }

  private void consider(Shape shape, TuningBudget budget) {
    if (!seen.add(shape.variant())) {
      return;
    }
    double before = elapsedSeconds();
    if (!budget.allows(before, !best.kernel.sharesProgramWith(shape))) {
      leaveOut(shape, null, Tuning.OUT_OF_TIME);
      return;
    }
    reportRunning(shape);
    HashKernel loser = null;
    double compileSeconds = 0;
    try {
      HashKernel kernel = best.kernel.variant(shape);
      compileSeconds = elapsedSeconds() - before;
      loser = kernel;
      Gate.Verified challenger = pass(kernel, kernel.batches.near(batch, sizeMib));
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
    // The challenger warms up first and alone, so that the best is not blamed if it crashes.
    try (TimedKernel tried = timed(challenger)) {
      reportRunning(challenger.kernel.shape, best.kernel.shape);
      try (TimedKernel held = timed(best)) {
        List<Double> ratios = List.of();
        do {
          KernelTimer.forBatches(
              "tuning",
              List.of(held, tried),
              Math.min(LEAST_PAIRS, pairs - ratios.size()),
              progress);
          ratios = tried.ratiosOver(held);
        } while (ratios.size() < pairs && !isDecided(ratios));
        double rate = tried.spotCheckedRate().mhashPerS();
        held.spotCheckedRate();
        String variant = challenger.kernel.shape.variant().toString();
        double ratio = Quantiles.median(ratios);
        candidates.add(new Tuning.Candidate(variant, rate, ratio, wins(ratios), null, null));
        return wins(ratios);
      }
    }
  }

  /** Whether more pairs are unlikely to change the verdict, given the candidate's ratios so far. */
  static boolean isDecided(List<Double> ratios) {
    boolean clearlyAhead = Collections.min(ratios) > CLEAR_MARGIN;
    boolean alwaysBehind = Collections.max(ratios) < 1;
    return clearlyAhead || alwaysBehind || (ratios.size() >= 2 * LEAST_PAIRS && !wins(ratios));
  }

  private static boolean wins(List<Double> ratios) {
    double ratio = Quantiles.median(ratios);
    long ahead = ratios.stream().filter(each -> each > 1).count();
    return ratio > CLEAR_MARGIN || (ratio > MARGIN && ahead >= ratios.size() * 3 / 4);
  }

  /** Each variant gets whole waves of its own, since a half-empty wave would make it look slow. */
  private TimedKernel timed(Gate.Verified variant) {
    return new TimedKernel(
        variant, sizeMib, variant.kernel.batches.near(batch, sizeMib), SampleSize.LEAST);
  }

  private void adoptWinner() {
    HashKernel winner = best.kernel;
    reportRunning(winner.shape);
    try {
      best = pass(winner, winner.batchSize(loaded.pack.sizeMib()));
      loaded.use(winner);
    } catch (BenchException e) {
      drop(winner.shape, e);
      winner.close();
    }
  }

  private static Gate.Verified pass(HashKernel kernel, int batch) {
    Gate.Decision gate = Gate.checkVariant(kernel, batch);
    return gate.kernel()
        .orElseThrow(() -> new WrongResultsException(gate.result().firstFailure().orElseThrow()));
  }

  /** Records a candidate that has failed, unless the failure has left this process useless. */
  private void drop(Shape shape, BenchException cause) {
    // A fault has ruined the context, so the parent must continue the search in a new process.
    if (cause instanceof StoppedException) {
      throw cause;
    }
    if (cause instanceof WrongResultsException) {
      // It may have written into the tables, which only a new process builds again.
      reportRunning(shape);
      if (!Gate.checkVariant(original, original.batches.near(batch, sizeMib)).result().ok()) {
        throw new StoppedException(
            "it gave wrong hashes, and so did the default after it, as if it had overwritten the"
                + " dataset: %s",
            cause.getMessage());
      }
    }
    progress.detail(cause.getMessage());
    leaveOut(shape, cause.getMessage(), null);
  }

  private double elapsedSeconds() {
    return original.clock().secondsSince(start);
  }
}
