package gpubench.timing;

import static java.util.Objects.requireNonNull;

import gpubench.Progress;
import gpubench.device.Device;
import gpubench.result.Rate;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Times kernels in turns, with launches queued ahead so that the device never waits for Java. */
public final class Timer {
  private static final int QUEUE_DEPTH = 3;
  private static final long STRETCH_NANOS = 2_000_000_000L;
  // One look could catch a lucky moment.
  private static final int LOOKS_FOR_PRECISION = 2;

  private record Queued(TimedLaunches timed, Device.Launch launch) {}

  /** When a step has had enough launches. */
  private interface Plan {
    /** How many there will be in all, as far as that can be told yet. */
    double launches(double secondsPerLaunch);
  }

  private Timer() {}

  public static void forBatches(
      String step, List<TimedLaunches> timed, int batchesEach, Progress progress) {
    run(step, timed, _ -> (double) batchesEach * timed.size(), null, progress);
  }

  /** The queue runs dry for a moment every few seconds, to give {@code soFar} a checked rate. */
  public static void forLength(
      String step, TimedLaunches timed, RunLength length, Consumer<Rate> soFar, Progress progress) {
    AtomicInteger preciseLooks = new AtomicInteger();
    run(
        step,
        List.of(timed),
        secondsPerLaunch -> length.seconds() / secondsPerLaunch,
        () -> {
          timed.checkInBackground(soFar);
          boolean precise = length.precision() != null && timed.reaches(length.precision());
          return preciseLooks.updateAndGet(looks -> precise ? looks + 1 : 0) == LOOKS_FOR_PRECISION;
        },
        progress);
  }

  /** {@code checkpoint} says whether to end early. */
  private static void run(
      String step,
      List<TimedLaunches> timed,
      Plan plan,
      @Nullable BooleanSupplier checkpoint,
      Progress progress) {
    // A change of the fetch size waits for the queue, which would book that time to the wrong
    // kernel.
    int depth =
        timed.stream().map(TimedLaunches::l2FetchBytes).distinct().count() == 1 ? QUEUE_DEPTH : 1;
    Queue<Queued> queue = new ArrayDeque<>();
    long launched = 0;
    long finished = 0;
    double planned = plan.launches(0);
    long start = System.nanoTime();
    long previous = start;
    long stretchStart = start;
    while (launched < planned || !queue.isEmpty()) {
      boolean draining = checkpoint != null && previous - stretchStart >= STRETCH_NANOS;
      if (draining && queue.isEmpty()) {
        if (requireNonNull(checkpoint).getAsBoolean()) {
          break;
        }
        stretchStart = previous;
        draining = false;
      }
      while (!draining && launched < planned && queue.size() < depth) {
        TimedLaunches next = timed.get((int) (launched++ % timed.size()));
        queue.add(new Queued(next, next.launch()));
      }
      Queued oldest = queue.remove();
      long eventNanos = oldest.launch().awaitNanos();
      long now = System.nanoTime();
      oldest.timed().count(eventNanos, now - previous);
      previous = now;
      double secondsPerLaunch = (now - start) / 1e9 / ++finished;
      planned = plan.launches(secondsPerLaunch);
      progress.working(
          new Progress.Activity(
              step,
              timed.getFirst().provisionalMhashPerS(),
              Math.max(0, planned - finished) * secondsPerLaunch));
    }
  }
}
