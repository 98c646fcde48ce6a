package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Cuts the steps of a long kernel into launches that are short enough for a display's watchdog. */
final class StepSlices {
  private static final int FIRST_STEPS = 256;
  private static final int MAX_GROWTH = 8;
  // Launches are this short until all the steps have been timed. When scrypt keeps only every 32nd
  // block, its later steps take 16 times as long as its first.
  private static final long TRIAL_NANOS = 7_000_000;

  // Some steps of a hash take longer than others, so this aims at half the limit.
  private final long targetNanos = LaunchLength.targetNanos() / 2;
  private final Expression steps;
  private final Map<Long, NavigableMap<Integer, Long>> stepsByCountByTotal = new HashMap<>();

  StepSlices(Expression steps) {
    this.steps = steps;
  }

  /** Whether it can queue that many hashes without waiting for any. */
  boolean hasTimed(Scope scope, int count) {
    return known(scope).ceilingKey(count) != null;
  }

  /** Queues every loop's steps. Until it has timed so many hashes, it waits for each launch. */
  List<Device.Launch> launch(
      Scope scope, int count, int loops, Function<Scope, Device.Launch> launcher) {
    long total = steps.size(scope);
    Map.Entry<Integer, Long> timed = known(scope).ceilingEntry(count);
    long size = timed == null ? FIRST_STEPS : timed.getValue();
    long nanos = 0;
    long done = 0;
    List<Device.Launch> launches = new ArrayList<>();
    for (int loop = 0; loop < loops; loop++) {
      for (long first = 0; first < total; ) {
        long slice = Math.ceilDiv(total - first, Math.ceilDiv(total - first, size));
        Device.Launch launch =
            launcher.apply(
                scope
                    .with(Variable.LOOP, loop)
                    .with(Variable.FIRST_STEP, first)
                    .with(Variable.END_STEP, first + slice));
        first += slice;
        if (timed == null) {
          long took = launch.awaitNanos();
          launch = () -> took;
          nanos += took;
          done += slice;
          size = stepsWithin(Math.min(TRIAL_NANOS, targetNanos), done, nanos);
        }
        launches.add(launch);
      }
    }
    if (timed == null) {
      known(scope).put(count, stepsWithin(targetNanos, done, nanos));
    }
    return launches;
  }

  private static long stepsWithin(long nanos, long stepsTimed, long theirNanos) {
    long steps = (long) ((double) nanos * stepsTimed / Math.max(1, theirNanos));
    return Math.clamp(steps, 1, MAX_GROWTH * stepsTimed);
  }

  private NavigableMap<Integer, Long> known(Scope scope) {
    return stepsByCountByTotal.computeIfAbsent(steps.size(scope), _ -> new TreeMap<>());
  }
}
