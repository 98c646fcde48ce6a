package gpubench.child.kernel;

import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how many nonces a kernel's launches take. A batch is a whole number of {@link Wave}s,
 * within the pack's bounds and the device's memory.
 */
public final class Batches {
  private static final int MAX_DIGESTS_BYTES = 512 << 20;
  private static final double NEARLY_FULL = 0.9;

  interface Launcher {
    /** Hashes that many new nonces, waits, and gives the time by device events. */
    long runNanos(int sizeMib, int count);

    /** Throws unless the buffers for that many nonces fit. Returns the time of any launch. */
    default long requireRoom(int sizeMib, int count) {
      return runNanos(sizeMib, count);
    }
  }

  private final DeviceInfo device;
  private final Launcher launcher;
  private final IntToLongFunction groupsOfCount;
  private final IntFunction<Optional<Integer>> round;
  private final int multiple;
  private final int noncesPerGroup;
  private final boolean fixed;
  private final boolean aligned;
  private final int group;
  private final int least;
  private final int leastAtOnce;
  private final Map<Integer, Integer> bySizeMib = new HashMap<>();
  private int most;
  private String limit;
  private @Nullable Wave wave;

  /**
   * @param multiple the kernel can launch any multiple of this many nonces
   * @param groupsOfCount gives the groups that the slowest stage has for a number of nonces
   * @param round gives the hashes of a round at a size, which is then the wave
   */
  Batches(
      DeviceInfo device,
      Recipe recipe,
      int noncesPerGroup,
      int multiple,
      Launcher launcher,
      IntToLongFunction groupsOfCount,
      IntFunction<Optional<Integer>> round) {
    this.round = round;
    this.groupsOfCount = groupsOfCount;
    this.device = device;
    this.launcher = launcher;
    this.multiple = multiple;
    this.noncesPerGroup = noncesPerGroup;
    aligned = recipe.batching() == Recipe.Batching.ALIGNED;
    fixed = recipe.honest().fixedBatch() > 0;
    limit = fixed ? "the pack's batch" : "the pack's max_batch";
    group = fixed ? multiple : Invocation.wholeWarps(noncesPerGroup);
    least = Math.ceilDiv(recipe.minBatch(), multiple) * multiple;
    most = recipe.maxBatch();
    if (fixed) {
      leastAtOnce = most;
    } else if (recipe.result().writesHashes() && recipe.minBatch() < multiple) {
      leastAtOnce = Math.ceilDiv(recipe.minBatch(), noncesPerGroup) * noncesPerGroup;
    } else {
      leastAtOnce = least;
    }
    // A pack that raises the usual cap has asked for the larger buffer too.
    boolean hasUsualCap = !fixed && most <= Recipe.MAX_BATCH;
    if (hasUsualCap && recipe.result() instanceof ResultLayout.Digest digest) {
      most = Math.min(most, Integer.highestOneBit(MAX_DIGESTS_BYTES / digest.stride()));
    }
  }

  /** Returns the batch nearest to that count which the pack and the device's memory allow. */
  public int allowed(int count) {
    int nearest = Math.min(Math.ceilDiv(count, multiple), most / multiple) * multiple;
    return aligned
        ? Math.max(powerOfTwoFrom(least), Integer.highestOneBit(nearest))
        : Math.max(least, nearest);
  }

  /**
   * Returns the most nonces of one launch. Where that is less than whole warps, a batch takes
   * several launches.
   */
  int mostAtOnce() {
    int piece = multiple;
    while (piece > most && piece / 2 % noncesPerGroup == 0 && piece % 2 == 0) {
      piece /= 2;
    }
    return fixed ? most : piece < multiple ? piece : Integer.MAX_VALUE;
  }

  /** Returns the batch of the timed steps. The first call for a size also warms the device up. */
  int timed(int sizeMib) {
    return bySizeMib.computeIfAbsent(sizeMib, _ -> lasting(LaunchLength.ofABatch(device), sizeMib));
  }

  /** Returns a batch that takes up to that long, or else one wave. */
  public int lasting(long nanos, int sizeMib) {
    IntUnaryOperator allowed = count -> wholeWaves(count, sizeMib);
    IntToLongFunction launch = count -> launch(sizeMib, count);
    return withinMemory(
        () -> {
          Wave wave = wave(sizeMib);
          int batch = LaunchSize.settle(nanos, wave, allowed, launch);
          if (batch > wave.size()) {
            loweringTheLimit(batch, () -> launcher.requireRoom(sizeMib, batch));
          }
          return batch;
        });
  }

  /** Returns the whole waves that fit in that count, and at least one. */
  public int near(int count, int sizeMib) {
    return withinMemory(() -> wholeWaves(count, sizeMib));
  }

  /** Launches as few nonces as the kernel can take, in smaller pieces if memory is short. */
  public void runTheLeast(int sizeMib) {
    withinMemory(() -> (int) Math.min(1, launch(sizeMib, multiple)));
  }

  /** Takes over the batch of a kernel of the same shape, which saves the search for one. */
  void copy(Batches other, int sizeMib) {
    bySizeMib.put(sizeMib, other.timed(sizeMib));
    takeWaveOf(other);
  }

  void takeWaveOf(Batches other) {
    wave = other.wave;
    most = other.most;
    limit = other.limit;
  }

  /** Says why launches of that size leave part of the device idle, if they do. */
  public Optional<String> whyIdle(int batch) {
    if (wave == null) {
      return Optional.empty();
    }
    int largest = most / noncesPerGroup * noncesPerGroup;
    String held = limit + " holds a launch to " + Math.min(largest, mostAtOnce()) + " nonces, ";
    if (groupsOfCount.applyAsLong(largest) < device.computeUnits()) {
      return Optional.of(
          held + "too few for one group on each of " + device.computeUnits() + " compute units");
    }
    if (batch >= mostAtOnce()) {
      // No other size could be tried.
      return Optional.empty();
    }
    if (wave.stillRising() && batch < Recipe.MAX_BATCH) {
      return Optional.of(held + "and the rate was still rising with their number");
    }
    if (wave.filledBy(batch) >= NEARLY_FULL) {
      return Optional.empty();
    }
    String sizes = "a launch has " + batch + " nonces, and a wave " + wave.size();
    return Optional.of("the bounds on a batch leave no whole number of waves: " + sizes);
  }

  static int powerOfTwoFrom(int count) {
    return count <= 1 ? count : Integer.highestOneBit(count - 1) << 1;
  }

  private Wave wave(int sizeMib) {
    Optional<Integer> hashes = round.apply(sizeMib);
    if (hashes.isPresent()) {
      return new Wave(hashes.get(), false);
    }
    if (wave == null) {
      wave = Wave.of(device, group, allowed(most), count -> launch(sizeMib, count));
    }
    return wave;
  }

  private int wholeWaves(int count, int sizeMib) {
    int nonces = wave(sizeMib).size();
    int waves = Math.min(Math.max(count / nonces, Math.ceilDiv(least, nonces)), most / nonces);
    int whole = waves * nonces >= least ? waves * nonces : most;
    // An aligned batch is rounded up, so that it still fills the device.
    return allowed(aligned && waves <= 1 ? powerOfTwoFrom(whole) : whole);
  }

  private long launch(int sizeMib, int count) {
    return loweringTheLimit(count, () -> launcher.runNanos(sizeMib, count));
  }

  /** Does work for that many nonces. If memory runs out, batches are kept smaller from then on. */
  private long loweringTheLimit(int count, LongSupplier work) {
    try {
      return work.getAsLong();
    } catch (OutOfMemoryException e) {
      int atOnce = Math.min(count, mostAtOnce());
      if (atOnce > leastAtOnce) {
        most = Math.max(leastAtOnce, atOnce / 2);
        limit = "the device's memory";
      }
      throw e;
    }
  }

  /** Runs the sizing, and starts it again whenever a lack of memory has lowered the limit. */
  private int withinMemory(IntSupplier sizing) {
    while (true) {
      int before = most;
      try {
        return sizing.getAsInt();
      } catch (BenchException e) {
        if (most >= before) {
          throw e;
        }
      }
    }
  }
}
