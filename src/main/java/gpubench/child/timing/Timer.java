package gpubench.child.timing;

import gpubench.child.task.RunLength;
import gpubench.results.Rate;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Times kernels in turns, with launches queued ahead so that the device never waits for Java. */
public final class Timer {
  private static final int QUEUE_DEPTH = 3;
  private static final long STRETCH_NANOS = 2_000_000_000L;
  // On a CPU device the first such check takes a core for most of a second, which a short step
  // would show.
  private static final double LEAST_SECONDS_FOR_INTERIM_CHECKS = 6;
  // One look could catch a lucky moment.
  private static final int LOOKS_FOR_PRECISION = 2;

  private record Queued(
      LaunchSeries timed, Supplier<LaunchSeries.Elapsed> launch, long at, long pausedBefore) {}

  private final String step;
  private final List<TimedLaunches> timed;
  private final Progress progress;
  private final HostClock clock;
  private final Queue<Queued> queue = new ArrayDeque<>();
  private DoubleSupplier plannedEach;
  private long previous;
  private long pausedAtPrevious;

  private Timer(
      String step, List<TimedLaunches> timed, DoubleSupplier plannedEach, Progress progress) {
    this.step = step;
    this.timed = timed;
    this.plannedEach = plannedEach;
    this.progress = progress;

    clock = timed.getFirst().clock();
    pausedAtPrevious = clock.pausedNanos();
    previous = clock.nanos();
  }

  /** Adds that many batches to each, which must all have had the same number so far. */
  public static void forBatches(
      String step, List<TimedLaunches> timed, int batchesEach, Progress progress) {
    long planned = timed.getFirst().counted + batchesEach;
    new Timer(step, timed, () -> (double) planned, progress).runFor(Long.MAX_VALUE);
  }

  /**
   * The queue runs dry for a moment every few seconds, to give {@code soFar} a checked rate. A
   * precise rate ends the step early only once the card has {@code settled}.
   */
  public static void forLength(
      String step,
      TimedLaunches timed,
      RunLength length,
      BooleanSupplier settled,
      Consumer<Rate> soFar,
      Progress progress) {
    Timer timer =
        new Timer(step, List.of(timed), () -> length.launches(timed::launchesWithin), progress);
    int preciseLooks = 0;
    while (timer.runFor(STRETCH_NANOS)) {
      if (length.seconds() >= LEAST_SECONDS_FOR_INTERIM_CHECKS) {
        timed.checkInBackground(soFar);
      }
      boolean precise =
          length.precision() != null && timed.reaches(length.precision()) && settled.getAsBoolean();
      preciseLooks = precise ? preciseLooks + 1 : 0;
      if (preciseLooks == LOOKS_FOR_PRECISION) {
        timer.plannedEach = () -> (double) timed.counted;
      }
    }
  }

  /** Queues launches for up to that long, waits for them all, and says whether more are due. */
  private boolean runFor(long nanos) {
    long start = clock.nanos();
    do {
      while (queue.size() < QUEUE_DEPTH && (queue.isEmpty() || clock.nanos() - start < nanos)) {
        LaunchSeries next = due().filter(this::fitsTheQueue).orElse(null);
        if (next == null) {
          break;
        }
        next.launched++;
        long paused = clock.pausedNanos();
        long now = clock.nanos();
        queue.add(new Queued(next, next.launch(), now, paused));
      }
      if (!queue.isEmpty()) {
        await(queue.remove());
      }
    } while (!queue.isEmpty() || (clock.nanos() - start < nanos && due().isPresent()));
    return due().isPresent();
  }

  /** Returns whose turn it is: that of the kernel with the fewest launches, or of its probe. */
  private Optional<LaunchSeries> due() {
    double planned = plannedEach.getAsDouble();
    return timed.stream()
        .flatMap(each -> each.probeIfDue(planned).stream())
        .findFirst()
        .or(
            () ->
                timed.stream()
                    .filter(each -> each.launched < planned)
                    .min(Comparator.comparingLong(each -> each.launched)));
  }

  // A change of the fetch size waits for the queue, which would book that time to the wrong kernel.
  private boolean fitsTheQueue(LaunchSeries next) {
    return queue.stream().allMatch(queued -> queued.timed().l2FetchBytes() == next.l2FetchBytes());
  }

  private void await(Queued oldest) {
    LaunchSeries owner = oldest.timed();
    LaunchSeries.Elapsed elapsed = oldest.launch().get();
    long now = clock.nanos();
    long wall = now - previous;
    long busy = Math.min(wall, now - oldest.at());
    previous = now;
    long paused = clock.pausedNanos();
    if (paused != Math.min(oldest.pausedBefore(), pausedAtPrevious)) {
      owner.leaveOutAsPaused();
    } else if (ClockCheck.isImpossible(
        elapsed.nanos(), owner.usualNanos(), now - oldest.at(), busy)) {
      owner.leaveOutAsImpossible(elapsed.nanos(), wall);
    } else {
      owner.count(elapsed, wall);
      // A late host books one kernel's time to the next, so the clocks are compared over them all.
      timed.forEach(each -> each.clocks.add(elapsed.all(), busy));
    }
    pausedAtPrevious = paused;
    TimedLaunches first = timed.getFirst();
    progress.working(
        new Progress.Activity(
            step,
            first.provisionalMhashPerS(),
            timed.size() * first.secondsUntil(plannedEach.getAsDouble())));
  }
}
