package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.pack.Shape;
import gpubench.pack.algorithm.OwnMemoryAlgorithm;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.results.Rate;
import gpubench.system.error.OutOfMemoryException;
import gpubench.text.Text;
import java.util.HashMap;
import java.util.Map;

/**
 * Chooses how many hashes are in flight at once, when each has its own memory. That many hashes
 * make a <em>round</em>. The search grows the round until the rate stops rising or the memory is
 * full.
 */
public final class InFlight {
  private static final int FIRST_GROUPS_ON_A_GPU = 4;
  private static final int GROWTH = 4;
  private static final double LEAST_GAIN = 1.02;
  // Launches of this length hide their overhead on a CPU, and more hashes only crowd its caches.
  private static final long CPU_LAUNCH_NANOS = 2_000_000;
  private static final long TRIALS_NANOS = 200_000_000;
  private static final int MOST_TRIALS = 3;

  private final LoadedPack loaded;
  private final Shape shape;
  private final Batches.Launcher launcher;
  private final boolean cpu;
  private final int first;
  private final int loops;
  private final Map<Integer, Integer> fittingByMib = new HashMap<>();
  private final Map<Integer, Integer> chosenByMib = new HashMap<>();

  InFlight(LoadedPack loaded, Shape shape, Pipeline pipeline, Batches.Launcher launcher) {
    this.loaded = loaded;
    this.shape = shape;
    this.launcher = launcher;
    DeviceInfo device = loaded.openDevice.info();
    cpu = device.kind() == DeviceInfo.Kind.CPU;
    Invocation mixer = pipeline.stepped().orElse(pipeline.last());
    loops = mixer.repeat();
    first =
        Pipeline.of(mixer).noncesPerGroup(shape.settings())
            * (cpu ? device.computeUnits() : FIRST_GROUPS_ON_A_GPU);
  }

  /** Returns the best round. The first call for a size searches, and overwrites the output. */
  public Rate.InFlight best(int mib) {
    while (!chosenByMib.containsKey(mib)) {
      search(mib);
    }
    int hashes = atOnce(mib);
    return new Rate.InFlight(hashes, memory().bytes().size(scope(mib, 1)), hashes == fitting(mib));
  }

  /** Returns the hashes of a round without searching. Before the search, that is a small number. */
  public int atOnce(int mib) {
    return chosenByMib.getOrDefault(mib, Math.min(first, most(mib)));
  }

  /** Returns the buffer in which a round's memory starts. */
  public Device.Buffer buffer(int mib) {
    return loaded.buffers.table(memory(), scope(mib, best(mib).hashes())).part(0);
  }

  private void search(int mib) {
    int best = Math.min(first, most(mib));
    double bestRate = 0;
    try {
      for (int size = best; ; size = (int) Math.min(most(mib), (long) GROWTH * size)) {
        chosenByMib.put(mib, size);
        long nanos = fastestTrial(mib, size);
        double gain = (double) size / nanos / bestRate;
        if (gain > LEAST_GAIN) {
          best = size;
          bestRate = (double) size / nanos;
        }
        if (gain < Wave.GAIN || size == most(mib) || (cpu && nanos / loops > CPU_LAUNCH_NANOS)) {
          chosenByMib.put(mib, best);
          return;
        }
      }
    } catch (OutOfMemoryException _) {
      int failed = requireNonNull(chosenByMib.remove(mib));

      // Most OpenCL drivers do not tell how much of the memory others have taken.
      fittingByMib.put(mib, (int) (failed * 3L / 4));
    }
  }

  /** A short trial is repeated, since the first also pays for touching new memory. */
  private long fastestTrial(int mib, int size) {
    long fastest = Long.MAX_VALUE;
    long spent = 0;
    for (int trial = 0; trial < MOST_TRIALS && spent < TRIALS_NANOS; trial++) {
      long nanos = Math.max(1, launcher.runNanos(mib, size));
      fastest = Math.min(fastest, nanos);
      spent += nanos;
    }
    return fastest;
  }

  private int most(int mib) {
    return Math.min(fitting(mib), loaded.recipe.maxBatch());
  }

  private int fitting(int mib) {
    int fitting = fittingByMib.computeIfAbsent(mib, _ -> mostThatFit(mib));
    if (fitting == 0) {
      OwnMemoryAlgorithm algorithm = (OwnMemoryAlgorithm) loaded.pack.algorithm().orElseThrow();
      Device device = loaded.openDevice.device;
      long bytes = algorithm.datasetBytes(mib);
      // Other work is no cause if the hash would not fit on an idle device either.
      boolean fitsWhenIdle =
          bytes <= Math.min(device.largestBufferBytes(), device.info().memoryMib() << 20);
      throw new OutOfMemoryException(
          "one hash of %s does not fit on %s. Lower %s%s.",
          Text.bytes(bytes),
          device.info().title(),
          algorithm.sizeParameters(),
          fitsWhenIdle ? ", or stop the other work on the device" : "");
    }
    return fitting;
  }

  private int mostThatFit(int mib) {
    int count = 0;
    for (int bit = Recipe.MAX_BATCH; bit > 0; bit /= 2) {
      count += loaded.buffers.haveRoomFor(scope(mib, count + bit)) ? bit : 0;
    }
    return count;
  }

  private Storage memory() {
    return loaded.recipe.buffer(Recipe.HASH_MEMORY).orElseThrow();
  }

  private Scope scope(int mib, int count) {
    return shape.in(loaded.setup.prepare(loaded.recipe.honest(), mib)).with(Variable.COUNT, count);
  }
}
