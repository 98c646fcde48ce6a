package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.timing.KernelTimer;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Guarantee;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.system.error.OutOfMemoryException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Times the honest kernel at sizes that take turns, so that a slow spell of the host falls on all
 * of them. A size that does not fit is skipped. It reports its state before each turn, so that the
 * caller knows which size any other failure belongs to.
 */
public record TimeSizes(PackHandle pack, List<Size> sizes, int batches, SampleSize sample)
    implements Task<TimeSizes.State> {
  private static final int BRIEF_BATCHES = 3;
  private static final int ROUNDS = 5;
  private static final int ROUNDS_THAT_REBUILD = 3;

  /** {@code step} names the work in progress reports. Without {@code probing} there is no probe. */
  public record Size(String step, int mib, Measurement.@Nullable Probing probing) {}

  /**
   * The outcomes so far by size, the size whose turn it is, and whether the probe runs alone there.
   */
  public record State(Map<Integer, Outcome<Rate>> rates, int currentMib, boolean inProbe) {}

  @Override
  public State run(DeviceContext context) {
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
        context.report(new State(rates, size.mib, false));
        try {
          Measurement measurement = open.computeIfAbsent(size, _ -> start(size, rates, context));
          if (round < rounds) {
            measurement.time(
                timed -> KernelTimer.forBatches(size.step, List.of(timed), turn, context.progress));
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

  private Measurement start(Size size, Map<Integer, Outcome<Rate>> rates, DeviceContext context) {
    Measurement measurement =
        new Measurement(
            context, pack, size.mib, new Measurement.Plan(sample, null), launchNanos(context));
    if (size.probing != null) {
      context.report(new State(rates, size.mib, true));
      measurement.addProbe(size.probing);
      context.report(new State(rates, size.mib, false));
    }
    return measurement;
  }

  /**
   * Sizing and warming up take most of a brief step, and a CPU is full with far shorter launches.
   */
  private long launchNanos(DeviceContext context) {
    boolean brief = batches <= BRIEF_BATCHES && context.deviceInfo().kind() == DeviceInfo.Kind.CPU;
    return LaunchLength.targetNanos() / (brief ? 2 : 1);
  }
}
