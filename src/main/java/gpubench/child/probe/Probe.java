package gpubench.child.probe;

import gpubench.child.kernel.InFlight;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.Wave;
import gpubench.child.probe.ProbeProgram.Chase;
import gpubench.child.probe.ProbeProgram.Table;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Role;
import gpubench.results.MemoryMap;
import gpubench.results.Rate;
import gpubench.stats.Quantiles;
import gpubench.system.error.CompileException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures how many random reads of one width the device's memory can serve in a second.
 *
 * <p>The probe's threads follow <em>chains</em>, in which each read decides the address of the
 * next, as a memory-hard hash's do. There are many ways to do that (see {@link Chase}). This class
 * finds the fastest by brief trials, and checks some of its chains on the host. It reads the pack's
 * own dataset where it can, so that it sees the same pages as the hash.
 */
public final class Probe implements AutoCloseable {
  private static final long TRIAL_NANOS = 25_000_000;
  // A shared host's slow spells outlast a trial, so many short ones tell the ways apart better.
  // In launches of under 2 ms, however, the winner is not the way that is fastest in long ones.
  private static final long CPU_TRIAL_NANOS = 10_000_000;

  private static final long MAX_STREAM_THREADS = 1 << 25;

  // The probe numbers words in 32 bits.
  public static final int MAX_TABLE_MIB = 16383;
  private static final long MAX_TABLE_BYTES = (long) MAX_TABLE_MIB << 20;
  private static final int LAUNCHES_ALONE = 7;
  private static final int LEAST_LONE_STEPS = 1 << 12;
  private static final int MOST_LONE_STEPS = 1 << 21;

  private static final long MIN_TABLE_BYTES = 1 << 20;

  /** Shown after a crash or a hang while the probe runs alone, when no pack can be the cause. */
  private static final String FAULT_HINT =
      "The probe was running, which is gpubench's own kernel, so suspect the device or its driver.";

  /** What the search found. {@code bestReadsPerS} is the rate of its fastest launch. */
  public record SearchResult(
      int mib, String way, int waysTried, double bestReadsPerS, @Nullable Double streamingGbPerS) {}

  /**
   * The probe's fastest way to read at one size, ready to be timed beside a hash.
   *
   * @param readsOfAHash the traffic of one hash, in the variant of the kernel that is being timed
   * @param reads the number of reads in one launch of the probe
   * @param launcher queues a launch of new chains
   */
  public record Chosen(
      SearchResult found,
      Algorithm.Reads readsOfAHash,
      long reads,
      int l2FetchBytes,
      Supplier<Device.Launch> launcher) {}

  private record Winner(Chase how, int wave, double readsPerS, SearchResult found) {

    /** Returns the whole waves that take up to that long, and at least one. */
    int chainsLasting(long nanos) {
      double affordable = readsPerS / ProbeProgram.STEPS * nanos / 1e9;
      int most = Math.max(1, LaunchSize.LARGEST / wave);
      return wave * Math.clamp((long) (affordable / wave), 1, most);
    }
  }

  private final OpenDevice openDevice;
  private final DeviceInfo device;
  private final int readBytes;
  private final Map<Integer, ProbeProgram> programByGroupSize = new HashMap<>();
  private final Set<Chase> refused = new HashSet<>();
  private final Map<Long, Winner> winnerByBytes = new HashMap<>();
  private Device.@Nullable Buffer standIn;

  public Probe(OpenDevice openDevice, int readBytes) {
    this.openDevice = openDevice;
    this.readBytes = readBytes;
    device = openDevice.info();
  }

  /** Searches again, with that many trials a round on a CPU, and measures streaming too. */
  public void search(LoadedPack loaded, int mib, int trials) {
    Table table = table(loaded, mib);
    openDevice.watchdog.suspect(FAULT_HINT);
    winnerByBytes.put(table.bytes(), new WaySearch(table, trials).run(true));
  }

  /** Returns the best way, after checking one launch of it. It searches only once for each size. */
  public Chosen chosen(LoadedPack loaded, int mib, int trials, long launchNanos) {
    Table table = table(loaded, mib);
    openDevice.watchdog.suspect(FAULT_HINT);
    Winner winner =
        winnerByBytes.computeIfAbsent(table.bytes(), _ -> new WaySearch(table, trials).run(false));
    ProbeProgram program = program(winner.how());
    int chains = winner.chainsLasting(launchNanos);
    program.prove(table, winner.how(), chains);
    return new Chosen(
        winner.found(),
        loaded.reads(mib).orElseThrow(),
        (long) chains * ProbeProgram.STEPS,
        winner.how().l2FetchBytes(),
        () -> program.launch(table(loaded, mib), winner.how(), chains));
  }

  /** Measures a table of its own, with no hash beside it. Each figure is a median of launches. */
  public MemoryMap.Figures alone(int mib, int trials) {
    Table table = filledTable(mib);
    Winner winner = new WaySearch(table, trials).run(false);
    ProbeProgram program = program(winner.how());
    long launchNanos = Math.min(TRIAL_NANOS, LaunchLength.targetNanos());
    int chains = winner.chainsLasting(launchNanos);
    program.prove(table, winner.how(), chains);
    long start = openDevice.clock.nanos();
    List<Double> nanos =
        repeat(LAUNCHES_ALONE, () -> program.launch(table, winner.how(), chains).awaitNanos());
    double wallNanos = (double) (openDevice.clock.nanos() - start);
    double eventNanos = nanos.stream().mapToDouble(Double::doubleValue).sum();
    // The latency comes from one chain, long enough to hide the launch's overhead and a cold start.
    int fetch = winner.how().l2FetchBytes();
    long trialNanos = Math.max(1, program.alone(table, LEAST_LONE_STEPS, fetch));
    int steps =
        Math.clamp(launchNanos * LEAST_LONE_STEPS / trialNanos, LEAST_LONE_STEPS, MOST_LONE_STEPS);
    List<Double> latencies = repeat(3, () -> (double) program.alone(table, steps, fetch) / steps);
    boolean clocksDiffer =
        eventNanos > 1.1 * wallNanos || wallNanos > 1.5 * eventNanos + TRIAL_NANOS;
    String difference =
        String.format(
            "the device's events give %s ms, and the wall clock %s",
            Text.figure(eventNanos / 1e6, 0), Text.figure(wallNanos / 1e6, 0));
    return new MemoryMap.Figures(
        1e9 * chains * ProbeProgram.STEPS / Math.max(1, Quantiles.median(nanos)),
        Quantiles.median(latencies),
        winner.how().toString(),
        clocksDiffer ? difference : null);
  }

  /** Reads a table of its own in order for that long, and returns the median launch's GB/s. */
  public double streamAlone(int mib, double seconds) {
    return streamingGbPerS(filledTable(mib), seconds);
  }

  private Table filledTable(int mib) {
    long bytes = (long) mib << 20;
    Table table = new Table(ownTable(bytes), bytes);
    openDevice.watchdog.suspect(FAULT_HINT);
    simplestProgram().fill(table);
    return table;
  }

  /** Frees the probe's own table, which it reads when the pack has no single buffer for it. */
  public void freeOwnTable() {
    Optional.ofNullable(standIn).ifPresent(Device.Buffer::close);
    standIn = null;
  }

  @Override
  public void close() {
    freeOwnTable();
    programByGroupSize.values().forEach(ProbeProgram::close);
  }

  /** Returns the dataset, or else the memory of the hashes in flight. */
  private Table table(LoadedPack loaded, int mib) {
    if (loaded.recipe.memory() == MemoryKind.PER_HASH) {
      InFlight rounds = loaded.kernel(Role.HONEST).inFlight.orElseThrow();
      Rate.InFlight round = rounds.best(mib);
      long used = Math.min(MAX_TABLE_BYTES, round.hashes() * round.bytesEach());
      return used < MIN_TABLE_BYTES
          ? new Table(ownTable(MIN_TABLE_BYTES), MIN_TABLE_BYTES)
          : new Table(rounds.buffer(mib), Math.min(used, rounds.buffer(mib).bytes()));
    }
    long limit = Math.min(MAX_TABLE_BYTES, openDevice.device.largestBufferBytes());
    long bytes = Math.min(loaded.pack.sizeBytes(mib), limit);
    return new Table(loaded.setup.unsplitDataset(mib).orElseGet(() -> ownTable(bytes)), bytes);
  }

  private Device.Buffer ownTable(long bytes) {
    if (standIn == null || standIn.bytes() < bytes) {
      freeOwnTable();
      standIn = openDevice.allocate("probe's table", bytes);
      standIn.fill(OpenDevice.POISON);
    }
    return standIn;
  }

  /** The search for the fastest way at one size. Every launch that it compares fills the device. */
  private final class WaySearch {
    private final Table table;
    private final int trials;
    private final List<Chase> ways = Chase.waysToRead(device.features(), readBytes);

    private final Map<Chase, Double> latestRates = new HashMap<>();
    private final int fullThreads;
    private final int trialChains;
    private double bestReadsPerS;

    WaySearch(Table table, int trials) {
      this.table = table;
      // A GPU's timings are steady, whereas a CPU shares its cores and memory.
      boolean cpu = device.kind() == DeviceInfo.Kind.CPU;
      this.trials = cpu ? trials : 1;
      // The way with the fewest chains in a thread needs the most threads to fill the device.
      Chase shallowest = ways.getFirst();
      Wave wave = wave(shallowest);
      fullThreads = wave.size() / shallowest.depth();
      long nanos = Math.min(cpu ? CPU_TRIAL_NANOS : TRIAL_NANOS, LaunchLength.targetNanos());
      int most = Math.max(1, LaunchSize.LARGEST / wave.size()) * wave.size();
      trialChains =
          LaunchSize.settle(nanos, wave, chains -> Math.min(chains, most), launcher(shallowest));
    }

    Winner run(boolean withStreaming) {
      Chase bestToRead = knockout(ways, trials, this::trial);
      Chase how = knockout(bestToRead.waysToLaunch(device.features()), trials, this::trial);
      int wave = wave(how).size();
      int mib = (int) Math.ceilDiv(table.bytes(), 1 << 20);
      Double streaming = withStreaming ? streamingGbPerS(table, 0) : null;
      var found =
          new SearchResult(mib, how.toString(), latestRates.size(), bestReadsPerS, streaming);
      return new Winner(how, wave, latestRates.getOrDefault(how, 0.0), found);
    }

    private double trial(Chase how) {
      if (refused.contains(how)) {
        return 0;
      }
      try {
        int group = program(how).chainsPerGroup(how);
        int full = Math.ceilDiv(fullThreads * how.depth(), group) * group;
        int chains = Math.ceilDiv(trialChains, full) * full;
        double rate = 1e9 * chains * ProbeProgram.STEPS / program(how).trial(table, how, chains);
        bestReadsPerS = Math.max(bestReadsPerS, rate);
        latestRates.put(how, rate);
        return rate;
      } catch (CompileException _) {
        // A driver may refuse a group size or a fetch size, and the other ways still count.
        refused.add(how);
        return 0;
      }
    }

    private Wave wave(Chase how) {
      return Wave.of(device, program(how).chainsPerGroup(how), LaunchSize.LARGEST, launcher(how));
    }

    private IntToLongFunction launcher(Chase how) {
      return chains -> program(how).trial(table, how, chains);
    }
  }

  /**
   * Picks the fastest candidate from noisy trials. Each round tries every candidate, in at least
   * {@code trialsPerRound} trials, and drops the slower half. So close calls get most of the time.
   */
  static <T> T knockout(List<T> candidates, int trialsPerRound, ToDoubleFunction<T> rate) {
    Map<T, Double> scores = new HashMap<>();
    List<T> left = new ArrayList<>(candidates);
    while (left.size() > 1) {
      for (int turn = 0; turn < Math.ceilDiv(trialsPerRound, left.size()); turn++) {
        // The candidates take turns, so a slow spell of the host costs each of them the same.
        left.forEach(each -> scores.merge(each, rate.applyAsDouble(each), Double::sum));
      }
      left.sort(Comparator.comparingDouble(each -> -scores.getOrDefault(each, 0.0)));
      left.subList(Math.ceilDiv(left.size(), 2), left.size()).clear();
    }
    return left.getFirst();
  }

  private ProbeProgram program(Chase how) {
    return programByGroupSize.computeIfAbsent(
        how.groupSize(), size -> new ProbeProgram(openDevice, size, readBytes));
  }

  private ProbeProgram simplestProgram() {
    return program(Chase.waysToRead(device.features(), readBytes).getFirst());
  }

  /**
   * Measures sequential reads, in at least three launches and for at least that long. The sums that
   * are written use the same bus, so they count too.
   */
  private double streamingGbPerS(Table table, double seconds) {
    ProbeProgram program = simplestProgram();
    int most = (int) (MAX_STREAM_THREADS / program.groupSize);
    // A wave of chunks takes under a millisecond, so a launch of this length has very many.
    Wave least = new Wave(LaunchSize.SMALLEST, false);
    IntToLongFunction stream = count -> program.stream(table, count);
    int chunks = LaunchSize.settle(4 * TRIAL_NANOS, least, count -> Math.min(count, most), stream);
    double bytes = (double) chunks * (ProbeProgram.CHUNK_WORDS + program.groupSize) * Integer.BYTES;
    List<Double> rates = new ArrayList<>();
    long start = openDevice.clock.nanos();
    while (rates.size() < 3 || openDevice.clock.secondsSince(start) < seconds) {
      rates.add(bytes / program.stream(table, chunks));
    }
    return Quantiles.median(rates);
  }

  private static List<Double> repeat(int times, DoubleSupplier measurement) {
    return DoubleStream.generate(measurement).limit(times).boxed().toList();
  }
}
