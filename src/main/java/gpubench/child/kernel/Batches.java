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
import org.jspecify.annotations.Nullable;

/** Chooses how many nonces a kernel's launches take: whole waves, within the pack's bounds. */
public final class Batches {
  private static final int MAX_DIGESTS_BYTES = 512 << 20;
  private static final double NEARLY_FULL = 0.9;

  /** Hashes that many new nonces, waits, and gives the time by device events. */
  interface Launcher {
    long runNanos(int datasetMib, int count);
  }

  private final DeviceInfo device;
  private final Launcher launcher;
  private final IntToLongFunction groupsOfCount;
  private final IntFunction<Optional<Integer>> round;
  private final int multiple;
  private final int noncesPerGroup;
  private final boolean fixed;
  private final int group;
  private final int least;
  private final int leastAtOnce;
  private final Map<Integer, Integer> byDatasetMib = new HashMap<>();
  private int most;
  private String limit;
  private @Nullable Wave wave;

  /**
   * The kernel can stop after any {@code multiple} nonces. The groups are those of its slowest
   * stage. Where it has a {@code round} at a size, that is its wave.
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
    fixed = recipe.honest().fixedBatch() > 0;
    limit = fixed ? "the pack's batch" : "the pack's max_batch";
    group = fixed ? multiple : Invocation.wholeWarps(noncesPerGroup);
    least = Math.ceilDiv(recipe.minBatch(), multiple) * multiple;
    most = recipe.maxBatch();
    leastAtOnce =
        fixed
            ? most
            : recipe.result() instanceof ResultLayout.Digest && recipe.minBatch() < multiple
                ? Math.ceilDiv(recipe.minBatch(), noncesPerGroup) * noncesPerGroup
                : least;
    // A pack that raises the usual cap has asked for the larger buffer too.
    if (recipe.result() instanceof ResultLayout.Digest digest
        && !fixed
        && most <= Recipe.MAX_BATCH) {
      most = Math.min(most, Integer.highestOneBit(MAX_DIGESTS_BYTES / digest.stride()));
    }
  }

  /** Returns the batch nearest to that count which the pack and the device's memory allow. */
  public int allowed(int count) {
    return Math.max(least, Math.min(Math.ceilDiv(count, multiple), most / multiple) * multiple);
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
  int timed(int datasetMib) {
    return byDatasetMib.computeIfAbsent(
        datasetMib, _ -> lasting(LaunchLength.targetNanos(), datasetMib));
  }

  /** Returns a batch that takes up to that long, or else one wave. */
  public int lasting(long nanos, int datasetMib) {
    return withinMemory(
        () ->
            LaunchSize.settle(
                nanos,
                wave(datasetMib),
                count -> wholeWaves(count, datasetMib),
                count -> launch(datasetMib, count)));
  }

  /** Returns the whole waves that fit in that count, and at least one. */
  public int near(int count, int datasetMib) {
    return withinMemory(() -> wholeWaves(count, datasetMib));
  }

  /**
   * Hashes as few nonces as the kernel can, and so finds how many of them fit in memory at once.
   */
  public void runTheLeast(int datasetMib) {
    withinMemory(() -> (int) Math.min(1, launch(datasetMib, multiple)));
  }

  /** Spares the launches that would find a batch, where a kernel of the same shape has one. */
  void copy(Batches other, int datasetMib) {
    byDatasetMib.put(datasetMib, other.timed(datasetMib));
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
    return Optional.of(
            "the bounds on a batch leave no whole number of waves: a launch has "
                + batch
                + " nonces, and a wave "
                + wave.size())
        .filter(_ -> wave != null && wave.filledBy(batch) < NEARLY_FULL);
  }

  private Wave wave(int datasetMib) {
    return round
        .apply(datasetMib)
        .map(hashes -> new Wave(hashes, false))
        .orElseGet(() -> measuredWave(datasetMib));
  }

  private Wave measuredWave(int datasetMib) {
    if (wave == null) {
      wave = Wave.of(device, group, allowed(most), count -> launch(datasetMib, count));
    }
    return wave;
  }

  private int wholeWaves(int count, int datasetMib) {
    int nonces = wave(datasetMib).size();
    int waves = Math.min(Math.max(count / nonces, Math.ceilDiv(least, nonces)), most / nonces);
    return allowed(waves * nonces >= least ? waves * nonces : most);
  }

  private long launch(int datasetMib, int count) {
    try {
      return launcher.runNanos(datasetMib, count);
    } catch (OutOfMemoryException e) {
      int atOnce = Math.min(count, mostAtOnce());
      if (atOnce > leastAtOnce) {
        most = Math.max(leastAtOnce, atOnce / 2);
        limit = "the device's memory";
      }
      throw e;
    }
  }

  /** Starts the sizing again for as long as a lack of memory lowers the limit. */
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
