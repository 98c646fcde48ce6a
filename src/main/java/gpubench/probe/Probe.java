package gpubench.probe;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.kernel.LaunchSize;
import gpubench.kernel.LoadedPack;
import gpubench.kernel.OpenDevice;
import gpubench.kernel.SplitBuffer;
import gpubench.kernel.Wave;
import gpubench.recipe.Algorithm;
import gpubench.result.Ceiling;
import gpubench.result.Rate;
import gpubench.stats.Quantiles;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Finds the memory's limits: tries each way of chasing briefly, then times the best afresh. */
public final class Probe implements AutoCloseable {
  private static final long TRIAL_NANOS = 25_000_000;
  private static final int MAX_LAUNCHES = 10;
  private static final long MAX_STREAM_THREADS = 1 << 25;
  private static final double NOISE = 1.02;
  // The probe numbers words in 32 bits.
  private static final long MAX_TABLE_BYTES = 16383L << 20;

  private record Limit(Chase how, double readsPerS) {}

  private final OpenDevice openDevice;
  private final DeviceInfo device;
  private final int readBytes;
  private final Map<Integer, ProbeProgram> programByGroupSize = new HashMap<>();
  private final Set<Chase> refused = new HashSet<>();

  public Probe(OpenDevice openDevice, int readBytes) {
    this.openDevice = openDevice;
    this.readBytes = readBytes;
    device = openDevice.device().info();
  }

  /** {@code launches} is how many full launches the best way gets. */
  public Ceiling ceilingOf(LoadedPack loaded, Rate rate, int launches, boolean withStreaming) {
    long bytes =
        Math.min(
            loaded.pack().datasetBytes(rate.datasetMib()),
            Math.min(MAX_TABLE_BYTES, openDevice.device().largestBufferBytes()));
    Algorithm.Reads reads = requireNonNull(loaded.pack().design().reads());
    Optional<Device.Buffer> dataset = loaded.setup().unsplitDataset(rate.datasetMib());
    if (dataset.isPresent()) {
      return ceilingOf(
          new ProbeProgram.Memory(dataset.get(), bytes), reads, rate, launches, withStreaming);
    }
    try (Device.Buffer standIn = openDevice.allocate("probe's table", bytes)) {
      standIn.fill(OpenDevice.POISON);
      return ceilingOf(
          new ProbeProgram.Memory(standIn, bytes), reads, rate, launches, withStreaming);
    }
  }

  private Ceiling ceilingOf(
      ProbeProgram.Memory memory,
      Algorithm.Reads reads,
      Rate rate,
      int launches,
      boolean withStreaming) {
    double readsPerMhash = 1e6 * reads.perHash();
    double hashReadsPerS = rate.mhashPerS() * readsPerMhash;
    Search search = new Search(memory, launches);
    Limit limit = search.run();
    // A slow spell of the host can only lower a limit, and the hash has just shown this one too
    // low.
    if (limit.readsPerS() < hashReadsPerS) {
      Limit again = search.run();
      limit = again.readsPerS() > limit.readsPerS() ? again : limit;
    }
    Double streaming =
        withStreaming ? streamingGbPerS(memory, program(search.ways.getFirst())) : null;
    double slowMhashPerS =
        rate.statistics() == null ? rate.mhashPerS() : rate.statistics().p5MhashPerS();
    return new Ceiling(
        (int) Math.ceilDiv(memory.bytes(), 1 << 20),
        reads.bytes(),
        limit.readsPerS(),
        hashReadsPerS / limit.readsPerS(),
        slowMhashPerS * readsPerMhash > NOISE * search.bestReadsPerS,
        limit.how().toString(),
        search.tried.size(),
        streaming,
        streaming == null || reads.bytes() < SplitBuffer.ITEM_BYTES
            ? null
            : hashReadsPerS * reads.bytes() / 1e9 / streaming);
  }

  @Override
  public void close() {
    programByGroupSize.values().forEach(ProbeProgram::close);
  }

  /** The launches at one size. None that is compared or counted is less than a full device. */
  private final class Search {
    private final ProbeProgram.Memory memory;
    private final int launches;
    private final List<Chase> ways = Chase.waysToRead(device.features());
    private final Set<Chase> tried = new HashSet<>();
    private final int fullThreads;
    private final int trialChains;
    private double bestReadsPerS;

    Search(ProbeProgram.Memory memory, int launches) {
      this.memory = memory;
      this.launches = Math.clamp(launches, 2, MAX_LAUNCHES);
      // The way with the fewest chains in a thread needs the most threads to fill the device.
      Chase shallowest = ways.getFirst();
      Wave wave = wave(shallowest);
      fullThreads = wave.size() / shallowest.depth();
      trialChains =
          chainsLasting(Math.min(TRIAL_NANOS, LaunchSize.targetNanos()), shallowest, wave);
    }

    Limit run() {
      Chase winner = fastest(fastest(ways).waysToLaunch(device.features()));
      // The fastest of several noisy trials flatters itself, so the figure comes from new launches.
      int chains = chainsLasting(LaunchSize.targetNanos(), winner, wave(winner));
      double secondsPerRead =
          LongStream.of(program(winner).chase(memory, winner, chains, launches))
              .mapToDouble(nanos -> 1 / noteRate(chains, nanos))
              .sum();
      return new Limit(winner, launches / secondsPerRead);
    }

    // A GPU's timings are steady, whereas a CPU shares its cores and memory.
    private Chase fastest(List<Chase> candidates) {
      int trials = device.kind() == DeviceInfo.Kind.CPU ? 2 * launches : 1;
      return Knockout.winner(candidates, trials, this::trial);
    }

    private double trial(Chase how) {
      if (refused.contains(how)) {
        return 0;
      }
      try {
        int group = program(how).chainsPerGroup(how);
        int chains = Math.ceilDiv(Math.max(trialChains, fullThreads * how.depth()), group) * group;
        double rate = noteRate(chains, program(how).trial(memory, how, chains));
        tried.add(how);
        return rate;
      } catch (BenchException e) {
        // A driver may refuse a group size or a fetch size, and the other ways still count.
        if (e.failure() != Failure.COMPILE_ERROR) {
          throw e;
        }
        refused.add(how);
        return 0;
      }
    }

    private double noteRate(int chains, long nanos) {
      double readsPerS = 1e9 * chains * ProbeProgram.STEPS / nanos;
      bestReadsPerS = Math.max(bestReadsPerS, readsPerS);
      return readsPerS;
    }

    private Wave wave(Chase how) {
      return Wave.of(
          device,
          program(how).chainsPerGroup(how),
          LaunchSize.LARGEST,
          chains -> program(how).trial(memory, how, chains));
    }

    private int chainsLasting(long nanos, Chase how, Wave wave) {
      int most = Math.max(1, LaunchSize.LARGEST / wave.size()) * wave.size();
      return LaunchSize.settle(
          nanos,
          wave,
          chains -> Math.min(chains, most),
          chains -> program(how).trial(memory, how, chains));
    }
  }

  private ProbeProgram program(Chase how) {
    return programByGroupSize.computeIfAbsent(
        how.groupSize(), size -> new ProbeProgram(openDevice, size, readBytes));
  }

  /** The sums that the threads write cross the same bus, so they count. */
  private double streamingGbPerS(ProbeProgram.Memory memory, ProbeProgram program) {
    int most = (int) (MAX_STREAM_THREADS / program.groupSize());
    // A wave of chunks takes under a millisecond, so a launch of this length has very many.
    int chunks =
        LaunchSize.settle(
            4 * TRIAL_NANOS,
            new Wave(LaunchSize.SMALLEST, false),
            count -> Math.min(count, most),
            count -> program.stream(memory, count));
    List<Double> rates =
        Stream.generate(
                () ->
                    (double) chunks
                        * (ProbeProgram.CHUNK_WORDS + program.groupSize())
                        * Integer.BYTES
                        / program.stream(memory, chunks))
            .limit(3)
            .toList();
    return Quantiles.median(rates);
  }
}
