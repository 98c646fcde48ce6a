package gpubench.task;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.DeviceInfo;
import gpubench.kernel.LaunchSize;
import gpubench.pack.Pack;
import gpubench.recipe.Guarantee;
import gpubench.result.Outcome;
import gpubench.result.Rate;
import gpubench.timing.Timer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Times the honest kernel at sizes that take turns, so that a slow spell of the host falls on all
 * of them. A size that does not fit is skipped, as is an {@code optional} one that the pack
 * refuses. It reports the rates so far as each size ends.
 */
public record TimeSizes(Pack pack, List<Size> sizes, int batches, Measurement.Plan plan)
    implements Task<Map<Integer, Outcome<Rate>>> {
  private static final int BRIEF_BATCHES = 3;
  private static final int ROUNDS = 5;
  private static final int ROUNDS_THAT_REBUILD = 3;

  /** {@code step} names the work in progress reports. */
  public record Size(String step, int mib, boolean optional) {}

  @Override
  public Map<Integer, Outcome<Rate>> run(DeviceContext context) {
    boolean oneDataset = context.loaded(pack).recipe().guarantees(Guarantee.PREFIX_DATASET);
    int rounds =
        sizes.size() == 1 ? 1 : Math.min(batches, oneDataset ? ROUNDS : ROUNDS_THAT_REBUILD);
    // Saving a finished size would slow a CPU device at the next size, so the checks have a round
    // of their own. They do not if each dataset would have to be built once more. Nor do they after
    // a single round, where a crash at one size would then lose the sizes before it.
    int checkingRound = oneDataset && rounds > 1 ? rounds : rounds - 1;
    Map<Integer, Outcome<Rate>> rates = new HashMap<>();
    Map<Size, Measurement> open = new HashMap<>();
    List<Size> rising = sizes.stream().sorted(Comparator.comparingInt(Size::mib)).toList();
    for (int round = 0; round <= checkingRound; round++) {
      int turn = (int) ((round + 1L) * batches / rounds - (long) round * batches / rounds);
      List<Size> order = round % 2 == 0 || round == rounds ? rising : rising.reversed();
      for (Size size : order.stream().filter(each -> !rates.containsKey(each.mib)).toList()) {
        try {
          Measurement measurement =
              open.computeIfAbsent(
                  size, _ -> new Measurement(context, pack, size.mib, plan, launchNanos(context)));
          if (round < rounds) {
            measurement.time(
                timed -> Timer.forBatches(size.step, List.of(timed), turn, context.progress));
          }
          if (round == checkingRound) {
            rates.put(size.mib, Outcome.of(measurement.checkedRate()));
            context.report(rates);
          }
        } catch (BenchException e) {
          if (e.failure() != Failure.OUT_OF_MEMORY
              && !(size.optional && e.failure() == Failure.BAD_INPUT)) {
            throw e;
          }
          rates.put(size.mib, Outcome.ofSkipped(e.getMessage()));
        }
      }
    }
    open.values().forEach(Measurement::close);
    Probes.freeTables(context, pack);
    return rates;
  }

  /**
   * Sizing and warming up take most of a brief step, and a CPU is full with far shorter launches.
   */
  private long launchNanos(DeviceContext context) {
    boolean brief =
        batches <= BRIEF_BATCHES && context.device().device().info().kind() == DeviceInfo.Kind.CPU;
    return LaunchSize.targetNanos() / (brief ? 2 : 1);
  }
}
