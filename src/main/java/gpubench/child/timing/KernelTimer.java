package gpubench.child.timing;

import gpubench.child.task.TimingTasks.RunLength;
import gpubench.results.Rate;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The loop in which kernels are timed. It keeps up to three launches in the device's queue, so that
 * the device never waits for Java, and takes each launch's time from the device's events.
 *
 * <p>Kernels that are to be compared take turns launch by launch, so that they see the same clocks
 * and the same load from other processes. A launch is left out and replaced if the process was
 * paused during it, or if the wall clock shows its event time to be impossible.
 *
 * <pre>{@code
 * try (TimedKernel timed = new TimedKernel(verified, 1024, SampleSize.LEAST)) {
 *   KernelTimer.forBatches("sweep", List.of(timed), 20, progress);
 *   Rate rate = timed.checkedRate();
 * }
 * }</pre>
 */
public final class KernelTimer {
  private static final int QUEUE_DEPTH = 3;
  private static final long STRETCH_NANOS = 2_000_000_000L;
  // On a CPU device the first interim check takes a core for most of a second, which would lower
  // the rate of a short step.
  private static final double LEAST_SECONDS_FOR_INTERIM_CHECKS = 6;
  // A single look at the precision could catch a lucky moment.
  private static final int LOOKS_FOR_PRECISION = 2;

  private record Queued(
      LaunchSeries timed, Supplier<LaunchSeries.Elapsed> launch, long at, long pausedBefore) {}

  private final String step;
  private final List<TimedKernel> timed;
  private final Progress progress;
  private final HostClock clock;
  private final Queue<Queued> queue = new ArrayDeque<>();
  private DoubleSupplier plannedEach;
  private long previous;
  private long pausedAtPrevious;

  private KernelTimer(
      String step, List<TimedKernel> timed, DoubleSupplier plannedEach, Progress progress) {
    this.step = step;
    this.timed = timed;
    this.plannedEach = plannedEach;
    this.progress = progress;
    clock = timed.getFirst().kernel.clock();
    pausedAtPrevious = clock.pausedNanos();
    previous = clock.nanos();
  }

  /** Times that many more batches of each kernel. All must have had the same number so far. */
  public static void forBatches(
      String step, List<TimedKernel> timed, int batchesEach, Progress progress) {
    long planned = timed.getFirst().counted + batchesEach;
    new KernelTimer(step, timed, () -> (double) planned, progress).runFor(Long.MAX_VALUE);
  }

  /**
   * Times one kernel for a length of time. Every few seconds the queue is allowed to drain, so that
   * {@code soFar} can be given a checked rate. A rate that has reached the wanted precision ends
   * the step early, but only once the card's temperature has {@code settled}.
   */
  public static void forLength(
      String step,
      TimedKernel timed,
      RunLength length,
      BooleanSupplier settled,
      Consumer<Rate> soFar,
      Progress progress) {
    DoubleSupplier planned = () -> length.launches(timed::launchesWithin);
    KernelTimer timer = new KernelTimer(step, List.of(timed), planned, progress);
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
        LaunchSeries next = due();
        if (next == null || !fitsTheQueue(next)) {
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
    } while (!queue.isEmpty() || (clock.nanos() - start < nanos && due() != null));
    return due() != null;
  }

  /** Returns whose turn it is: a probe that is due, or else the kernel with the fewest launches. */
  private @Nullable LaunchSeries due() {
    double planned = plannedEach.getAsDouble();
    TimedKernel next = null;
    for (TimedKernel each : timed) {
      if (each.probe != null && each.probe.isDue(planned)) {
        return each.probe;
      }
      if (each.launched < planned && (next == null || each.launched < next.launched)) {
        next = each;
      }
    }
    return next;
  }

  /** Changing the L2 fetch size waits for the queue, which would charge the wrong kernel. */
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
    } else if (owner.isImpossible(elapsed.nanos(), now - oldest.at(), busy)) {
      owner.leaveOutAsImpossible(elapsed.nanos(), wall);
    } else {
      owner.count(elapsed, wall);
      // A late host shifts wall time between kernels, so the clocks are compared over all of them.
      timed.forEach(each -> each.clocks.add(elapsed.all(), busy));
    }
    pausedAtPrevious = paused;
    TimedKernel first = timed.getFirst();
    double secondsLeft = timed.size() * first.secondsUntil(plannedEach.getAsDouble());
    progress.working(new Progress.Activity(step, first.mhashPerS(), secondsLeft, null));
  }
}
