package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.MemoryCheck;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.probe.Probe;
import gpubench.child.sensors.Recording;
import gpubench.child.timing.KernelTimer;
import gpubench.child.timing.TimedKernel;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.CostsResult;
import gpubench.stats.Quantiles;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tasks that time a pack's hash: its honest kernel beside the probe, and its CPU reference. */
public final class TimingTasks {
  private TimingTasks() {}

  /**
   * Times the kernel for a length of time, as the raw run does, and reports a checked rate every
   * few seconds. {@code step} names the work in progress reports. Without {@code probing} there is
   * no probe.
   */
  public record TimeLength(
      String step,
      PackHandle pack,
      int datasetMib,
      RunLength length,
      SampleSize sample,
      Measurement.@Nullable Probing probing)
      implements Task<Rate> {
    private static final int BATCHES_ON_A_GPU = 20;
    // A CPU shares its cores and memory, so it needs more samples, and finer turns with the probe.
    private static final int BATCHES_ON_A_CPU = 64;
    // Much shorter launches would lower the rate.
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
        Progress progress = context.progress;
        measurement.time(
            timed ->
                KernelTimer.forLength(step, timed, length, settled, context::report, progress));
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
    private static final int ROUNDS = 5;
    private static final int ROUNDS_THAT_REBUILD = 3;

    /** {@code step} names the work in progress reports. No {@code probing} means no probe. */
    public record TimedSize(String step, int mib, Measurement.@Nullable Probing probing) {}

    /** The outcomes so far, the size whose turn it is, and whether only the probe runs there. */
    public record State(Map<Integer, Outcome<Rate>> rates, int currentMib, boolean inProbe) {}

    @Override
    public State run(DeviceContext context) {
      boolean oneDataset = context.loaded(pack).recipe.guarantees(Guarantee.PREFIX_DATASET);
      int rounds =
          sizes.size() == 1 ? 1 : Math.min(batches, oneDataset ? ROUNDS : ROUNDS_THAT_REBUILD);
      // The hashes are checked in an extra round, because saving a finished size would slow a CPU
      // device at the next size. The last timed round does the checks instead if another round
      // would build every dataset again, or if a crash in a lone round would lose earlier sizes.
      int checkingRound = oneDataset && rounds > 1 ? rounds : rounds - 1;
      Map<Integer, Outcome<Rate>> rates = new HashMap<>();
      Map<TimedSize, Measurement> open = new HashMap<>();
      List<TimedSize> rising =
          sizes.stream().sorted(Comparator.comparingInt(TimedSize::mib)).toList();
      for (int round = 0; round <= checkingRound; round++) {
        int turn = (int) ((round + 1L) * batches / rounds - (long) round * batches / rounds);
        List<TimedSize> order = round % 2 == 0 || round == rounds ? rising : rising.reversed();
        for (TimedSize size :
            order.stream().filter(each -> !rates.containsKey(each.mib)).toList()) {
          context.report(new State(rates, size.mib, false));
          try {
            Measurement measurement = open.computeIfAbsent(size, _ -> start(size, rates, context));
            if (round < rounds) {
              measurement.time(
                  timed ->
                      KernelTimer.forBatches(size.step, List.of(timed), turn, context.progress));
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
          new Measurement(
              context, pack, size.mib, sample, LaunchLength.ofABatch(context.deviceInfo()));
      if (size.probing != null) {
        context.report(new State(rates, size.mib, true));
        measurement.addProbe(size.probing);
        context.report(new State(rates, size.mib, false));
      }
      return measurement;
    }
  }

  /** Returns the costs that need no reference. */
  public record DescribeCosts(PackHandle pack, int datasetMib) implements Task<CostsResult.Costs> {
    @Override
    public CostsResult.Costs run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      var bytesPerHash = loaded.reads(datasetMib).map(Algorithm.Reads::bytesPerHash).orElse(null);
      return new CostsResult.Costs(bytesPerHash, loaded.setup.latestBuild().orElse(null), null);
    }
  }

  /** Adds the time of one hash by the CPU reference to the costs so far. */
  public record TimeReference(PackHandle pack, int datasetMib, CostsResult.Costs soFar)
      implements Task<CostsResult.Costs> {
    private static final int MOST_SAMPLES = 25;
    private static final long PATIENCE_NANOS = 400_000_000;

    @Override
    public CostsResult.Costs run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      context.progress.working(Progress.Activity.of("timing the CPU reference"));
      CostsResult.Verification verification =
          loaded
              .withReference(reference -> time(reference, loaded.pack, context.clock))
              .orElseThrow(() -> new UnavailableException(loaded.whyNoReference().orElseThrow()));
      return new CostsResult.Costs(soFar.bytesPerHash(), soFar.datasetBuild(), verification);
    }

    /** The raw run's checks have just warmed the reference up at this size. */
    private CostsResult.Verification time(Reference reference, Pack pack, HostClock clock) {
      List<Double> samples = new ArrayList<>();
      long end = clock.nanos() + PATIENCE_NANOS;
      do {
        long nonce = (1L << 20) + (long) samples.size() * Reference.WARP;
        long start = clock.nanos();
        reference.hashes(pack.vectors().header(), nonce, 1, datasetMib);
        samples.add(clock.millisSince(start));
      } while (samples.size() < MOST_SAMPLES && clock.nanos() - end < 0);
      int together = reference.hashedTogether();
      String warp = together > 1 ? "; one hash needs its warp of " + together : "";
      String name = pack.algorithm().orElseThrow().referenceName() + warp;
      return new CostsResult.Verification(name, Quantiles.median(samples), samples);
    }
  }

  /**
   * Measures one rate of the honest kernel, with the card's sensors and, if one is added, the probe
   * that gives its ceiling. Call {@link #time} once or several times, and then {@link
   * #checkedRate}.
   */
  public static final class Measurement implements AutoCloseable {
    /**
     * The probe runs for {@code share} of the kernel's time, in launches of up to {@code
     * launchNanos}, after a search of so many trials.
     */
    public record Probing(double share, long launchNanos, int trials) {}

    public final Recording recording;
    private final DeviceContext context;
    private final PackHandle pack;
    private final int datasetMib;
    private final long launchNanos;
    private final TimedKernel timed;
    private @Nullable String whyNoCeiling;

    /** Each launch lasts up to {@code launchNanos}. */
    public Measurement(
        DeviceContext context,
        PackHandle pack,
        int datasetMib,
        SampleSize sample,
        long launchNanos) {
      this.context = context;
      this.pack = pack;
      this.datasetMib = datasetMib;
      this.launchNanos = launchNanos;
      recording = context.startRecording();
      timed =
          TimedKernel.lasting(launchNanos, context.verified(pack, Role.HONEST), datasetMib, sample);
      timed.setTelemetry(recording::summary);
    }

    /** Finds and proves the probe for this size, which then takes turns with the kernel. */
    public void addProbe(Probing probing) {
      try {
        long nanos = Math.min(launchNanos, probing.launchNanos());
        Probe probe = Probes.probeFor(pack, context);
        timed.alternateWith(
            probe.chosen(context.loaded(pack), datasetMib, probing.trials(), nanos),
            probing.share());
      } catch (StoppedException e) {
        throw e;
      } catch (BenchException e) {
        // The probe is gpubench's own kernel, so a failure of it costs only the ceiling.
        whyNoCeiling = e.getMessage();
      }
    }

    /** Times with the sensors on. Several calls add up. */
    public void time(Consumer<TimedKernel> timing) {
      timed.prepare();
      recording.during(() -> timing.accept(timed));
    }

    /** Checks a sample of the timed hashes and the device's tables, and returns the rate. */
    public Rate checkedRate() {
      Rate rate = timed.checkedRate();
      return whyNoCeiling == null
          ? rate
          : rate.with(rate.telemetry(), Outcome.ofSkipped(whyNoCeiling));
    }

    @Override
    public void close() {
      timed.close();
    }
  }

  /**
   * How long to time: that many seconds, or until the rate is known to within {@code precision}. A
   * run that would have too few batches for an interval goes on a little longer.
   */
  public record RunLength(double seconds, @Nullable Double precision) {
    private static final int LEAST_BATCHES = 3;
    private static final int WANTED_BATCHES = 16;
    private static final double SHORTEST_EXTENDED_SECONDS = 1.5;

    /** Returns how many launches to make in all, as far as that can be told from those so far. */
    public double launches(DoubleUnaryOperator launchesWithinSeconds) {
      double extendedSeconds = Math.max(2 * seconds, SHORTEST_EXTENDED_SECONDS);
      return Math.max(
          launchesWithinSeconds.applyAsDouble(seconds),
          Math.clamp(
              launchesWithinSeconds.applyAsDouble(extendedSeconds), LEAST_BATCHES, WANTED_BATCHES));
    }
  }
}
