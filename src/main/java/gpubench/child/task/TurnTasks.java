package gpubench.child.task;

import static java.util.Objects.requireNonNull;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.timing.KernelTimer;
import gpubench.child.timing.TimedKernel;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Role;
import gpubench.results.Rate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tasks with which the parent times packs in turns. The parent says whose turn it is, so the packs
 * may be in different child processes, and one may free its tables while the other runs.
 */
public final class TurnTasks {
  private TurnTasks() {}

  /**
   * The timings in progress, by pack. {@link BeginTurns} adds a pack's timing, and {@link EndTurns}
   * removes it.
   */
  private record Timings(Map<PackHandle, TimedKernel> byPack) implements DeviceContext.Kept {
    static Map<PackHandle, TimedKernel> in(DeviceContext context) {
      return context.kept(Timings.class, () -> new Timings(new HashMap<>())).byPack;
    }

    @Override
    public void close() {
      byPack.values().forEach(TimedKernel::close);
    }
  }

  /**
   * Sizes the batch of the pack's gated kernel, and forgets any earlier turns. Given the kernel's
   * Mhash/s, it sizes the batch exactly. Given 0, it finds a size by trial, to within a factor of
   * about four.
   */
  public record BeginTurns(PackHandle pack, int datasetMib, double mhashPerS)
      implements Task.Action {
    // Many short turns tell two kernels apart better than a few long ones.
    private static final int BATCH_LENGTH_DIVISOR = 4;

    @Override
    public void perform(DeviceContext context) {
      new EndTurns(pack).perform(context);
      long nanos = LaunchLength.ofABatch(context.deviceInfo()) / BATCH_LENGTH_DIVISOR;
      Gate.Verified kernel = context.verified(pack, Role.HONEST);
      int nonces = (int) (mhashPerS * nanos / 1e3);
      Timings.in(context)
          .put(
              pack,
              mhashPerS == 0
                  ? TimedKernel.lasting(nanos, kernel, datasetMib, SampleSize.LEAST)
                  : TimedKernel.ofAbout(nonces, kernel, datasetMib, SampleSize.LEAST));
    }
  }

  /**
   * Times that many more batches, after building the pack's tables if they were freed. Returns each
   * batch's Mhash/s. The rates are provisional until {@link CheckTurns} has checked the hashes.
   */
  public record TakeTurn(PackHandle pack, int batches) implements Task<List<Double>> {
    @Override
    public List<Double> run(DeviceContext context) {
      TimedKernel timed = requireNonNull(Timings.in(context).get(pack));
      timed.prepare();
      KernelTimer.forBatches("taking turns", List.of(timed), batches, context.progress);
      List<Double> all = timed.batchRates();
      return all.subList(all.size() - batches, all.size());
    }
  }

  /** Checks a sample of the hashes of all the pack's turns, and returns their rate. */
  public record CheckTurns(PackHandle pack) implements Task<Rate> {
    @Override
    public Rate run(DeviceContext context) {
      return requireNonNull(Timings.in(context).get(pack)).spotCheckedRate();
    }
  }

  /** Frees what {@link BeginTurns} took, if it got that far. */
  public record EndTurns(PackHandle pack) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      Optional.ofNullable(Timings.in(context).remove(pack)).ifPresent(TimedKernel::close);
    }
  }
}
