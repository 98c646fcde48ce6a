package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.timing.KernelTimer;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.system.error.OutOfMemoryException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Tasks that time a pack's honest kernel, in turns with the probe that gives its ceiling. */
public final class TimingTasks {
  private TimingTasks() {}

  /**
   * The raw run: times the kernel for a length of time, and reports a checked rate every few
   * seconds. Without {@code probing} there is no probe.
   */
  public record TimeLength(
      PackHandle pack,
      int datasetMib,
      RunLength length,
      SampleSize sample,
      Measurement.@Nullable Probing probing)
      implements Task<Rate> {
    private static final int BATCHES_ON_A_GPU = 20;
    // A CPU shares its cores and memory, so it needs more samples, and finer turns with the probe.
    private static final int BATCHES_ON_A_CPU = 64;
    // Launches shorter than this lower the rate by more than about 2%.
    private static final long SHORTEST_LAUNCH_NANOS = 70_000_000;

    @Override
    public Rate run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      long words =
          new MemoryCheck(loaded, loaded.recipe.honest(), datasetMib)
              .requireIntact("before timing");
      context.progress.note("memory check before timing: " + memoryVerdict(loaded, words));
      try (Measurement measurement =
          new Measurement(context, pack, datasetMib, sample, launchNanos(context))) {
        if (probing != null) {
          measurement.addProbe(probing);
        }
        BooleanSupplier settled = measurement.recording::hasSettled;
        measurement.time(
            timed ->
                KernelTimer.forLength(
                    "raw", timed, length, settled, context::report, context.progress));
        Rate rate = measurement.checkedRate();
        Probes.freeTables(context, pack);
        return rate;
      }
    }

    private static String memoryVerdict(LoadedPack loaded, long checkedWords) {
      if (loaded.recipe.check() != null) {
        return "PASS (all " + checkedWords + " words)";
      }
      if (checkedWords > 0) {
        return "PASS (the cache's " + checkedWords + " words)";
      }
      return loaded.pack.usesPerHashMemory()
          ? "n/a (each hash fills its own memory)"
          : "n/a (a custom pack's buffers cannot be recomputed)";
    }

    /** A short run takes shorter launches, so that it has enough of them for an interval. */
    private long launchNanos(DeviceContext context) {
      boolean gpu = context.deviceInfo().kind() == DeviceInfo.Kind.GPU;
      double nanos = 1e9 * length.seconds() / (gpu ? BATCHES_ON_A_GPU : BATCHES_ON_A_CPU);
      return Math.max(SHORTEST_LAUNCH_NANOS, (long) nanos);
    }
  }

  /**
   * Times the honest kernel at sizes that take turns, so that a slow spell of the host falls on all
   * of them. A size that does not fit is skipped. It reports its state before each turn, so that
   * the caller knows which size any other failure belongs to.
   */
  public record TimeSizes(PackHandle pack, List<TimedSize> sizes, int batches, SampleSize sample)
      implements Task<TimeSizes.State> {
    private static final int BRIEF_BATCHES = 3;
    private static final int ROUNDS = 5;
    private static final int ROUNDS_THAT_REBUILD = 3;

    /**
     * {@code step} names the work in progress reports. Without {@code probing} there is no probe.
     */
    public record TimedSize(String step, int mib, Measurement.@Nullable Probing probing) {}

    /**
     * The outcomes so far by size, the size whose turn it is, and whether the probe runs alone
     * there.
     */
    public record State(Map<Integer, Outcome<Rate>> rates, int currentMib, boolean inProbe) {}

    @Override
    public State run(DeviceContext context) {
      boolean oneDataset = context.loaded(pack).recipe.guarantees(Guarantee.PREFIX_DATASET);
      int rounds =
          sizes.size() == 1 ? 1 : Math.min(batches, oneDataset ? ROUNDS : ROUNDS_THAT_REBUILD);
      // The hashes are checked in an extra round, because saving a finished size would slow a CPU
      // device
      // at the next size. The last timed round does the checks instead if another round would build
      // every
      // dataset again, or if there is only one round, where a crash would lose the sizes before it.
      int checkingRound = oneDataset && rounds > 1 ? rounds : rounds - 1;
      Map<Integer, Outcome<Rate>> rates = new HashMap<>();
      Map<TimedSize, Measurement> open = new HashMap<>();
      List<TimedSize> rising =
          sizes.stream().sorted(Comparator.comparingInt(TimedSize::mib)).toList();
      for (int round = 0; round <= checkingRound; round++) {
        int batchesThisTurn =
            (int) ((round + 1L) * batches / rounds - (long) round * batches / rounds);
        List<TimedSize> order = round % 2 == 0 || round == rounds ? rising : rising.reversed();
        for (TimedSize size :
            order.stream().filter(each -> !rates.containsKey(each.mib)).toList()) {
          context.report(new State(rates, size.mib, false));
          try {
            Measurement measurement = open.computeIfAbsent(size, _ -> start(size, rates, context));
            if (round < rounds) {
              measurement.time(
                  timed ->
                      KernelTimer.forBatches(
                          size.step, List.of(timed), batchesThisTurn, context.progress));
            }
            if (round == checkingRound) {
              rates.put(size.mib, Outcome.of(measurement.checkedRate()));
            }
          } catch (OutOfMemoryException e) {
            rates.put(size.mib, Outcome.ofSkipped(e.getMessage()));
          }
        }
      }
      State finished = new State(rates, rising.getLast().mib, false);
      context.report(finished);
      open.values().forEach(Measurement::close);
      Probes.freeTables(context, pack);
      return finished;
    }

    private Measurement start(
        TimedSize size, Map<Integer, Outcome<Rate>> rates, DeviceContext context) {
      Measurement measurement =
          new Measurement(context, pack, size.mib, sample, launchNanos(context));
      if (size.probing != null) {
        context.report(new State(rates, size.mib, true));
        measurement.addProbe(size.probing);
        context.report(new State(rates, size.mib, false));
      }
      return measurement;
    }

    /** A brief step on a CPU takes shorter launches, which still fill it and are sized sooner. */
    private long launchNanos(DeviceContext context) {
      boolean brief =
          batches <= BRIEF_BATCHES && context.deviceInfo().kind() == DeviceInfo.Kind.CPU;
      return LaunchLength.targetNanos() / (brief ? 2 : 1);
    }
  }
}
