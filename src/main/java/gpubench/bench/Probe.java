package gpubench.bench;

import static java.util.Objects.requireNonNull;

import gpubench.device.Device;
import gpubench.device.Feature;
import gpubench.recipe.Algorithm;
import gpubench.stats.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the memory's limits: tries every way of chasing briefly, and then times the best afresh.
 */
final class Probe implements AutoCloseable {
  private static final long TRIAL_NANOS = 25_000_000;
  private static final int FINALISTS = 3;
  private static final int MAX_LAUNCHES = 10;
  private static final long MAX_STREAM_THREADS = 1 << 25;
  private static final double NOISE = 1.02;
  // The probe numbers words in 32 bits.
  private static final long MAX_TABLE_BYTES = 16383L << 20;

  private record Trial(ProbeProgram.Chase how, double readsPerS, double bestReadsPerS) {}

  private final List<ProbeProgram> programs = new ArrayList<>();
  private final List<ProbeProgram.Chase> ways = new ArrayList<>();

  Probe(Workspace workspace, int readBytes) {
    List<Feature> features = workspace.device().info().features();
    boolean cpu = features.contains(Feature.OPENCL_CPU);
    for (int groupSize : cpu ? List.of(1) : List.of(64, 256)) {
      ProbeProgram program = new ProbeProgram(workspace, groupSize, readBytes);
      programs.add(program);
      for (int l2FetchBytes : features.contains(Feature.CUDA) ? List.of(0, 32) : List.of(0)) {
        for (int depth : cpu ? List.of(32, 64, 128, 256) : List.of(1, 2, 4, 8)) {
          ways.add(new ProbeProgram.Chase(program, depth, 0, l2FetchBytes));
          if (cpu || readBytes == Integer.BYTES) {
            ways.add(new ProbeProgram.Chase(program, depth, 1, l2FetchBytes));
          }
        }
      }
    }
  }

  /** {@code launches} is how many full launches the best way gets. */
  Ceiling ceilingOf(Session session, Bench.Rate rate, int launches, boolean withStreaming) {
    Workspace workspace = session.workspace();
    long bytes =
        Math.min(
            session.pack().datasetBytes(rate.datasetMib()),
            Math.min(MAX_TABLE_BYTES, workspace.device().largestBufferBytes()));
    Algorithm.Reads reads = requireNonNull(session.pack().design().reads());
    Optional<Device.Buffer> dataset = session.tables().unsplitDataset(rate.datasetMib());
    if (dataset.isPresent()) {
      return ceilingOf(
          new ProbeProgram.Memory(dataset.get(), bytes), reads, rate, launches, withStreaming);
    }
    try (Device.Buffer standIn = workspace.allocate("probe's table", bytes)) {
      standIn.fill(Workspace.POISON);
      return ceilingOf(
          new ProbeProgram.Memory(standIn, bytes), reads, rate, launches, withStreaming);
    }
  }

  private Ceiling ceilingOf(
      ProbeProgram.Memory memory,
      Algorithm.Reads reads,
      Bench.Rate rate,
      int launches,
      boolean withStreaming) {
    int trialChains =
        LaunchSize.settle(TRIAL_NANOS, chains -> nanos(memory, ways.getFirst(), chains));
    List<ProbeProgram.Chase> finalists =
        fastest(memory, ways, trialChains, 1).limit(FINALISTS).map(Trial::how).toList();
    Trial winner = fastest(memory, finalists, trialChains, 3).findFirst().orElseThrow();
    // The fastest of several noisy trials flatters itself, so the figure comes from new launches.
    int chains =
        LaunchSize.next(
            trialChains, Math.round(1e9 * trialChains * ProbeProgram.STEPS / winner.readsPerS()));
    List<Double> rates =
        Stream.generate(() -> readsPerS(memory, winner.how(), chains))
            .limit(Math.clamp(launches, 2, MAX_LAUNCHES))
            .toList();
    double readsPerS = rates.size() / rates.stream().mapToDouble(each -> 1 / each).sum();
    double readsPerMhash = 1e6 * reads.perHash();
    Double streaming = withStreaming ? streamingGbPerS(memory) : null;
    double slowMhashPerS =
        rate.statistics() == null ? rate.mhashPerS() : rate.statistics().p5MhashPerS();
    return new Ceiling(
        (int) Math.ceilDiv(memory.bytes(), 1 << 20),
        reads.bytes(),
        readsPerS,
        rate.mhashPerS() * readsPerMhash / readsPerS,
        slowMhashPerS * readsPerMhash
            > NOISE * Math.max(winner.bestReadsPerS(), Collections.max(rates)),
        winner.how().toString(),
        ways.size(),
        streaming,
        streaming == null || reads.bytes() < Table.ITEM_BYTES
            ? null
            : rate.mhashPerS() * readsPerMhash * reads.bytes() / 1e9 / streaming);
  }

  @Override
  public void close() {
    programs.forEach(ProbeProgram::close);
  }

  /** Best first. The ways take turns, and each counts by its median. */
  private static Stream<Trial> fastest(
      ProbeProgram.Memory memory, List<ProbeProgram.Chase> ways, int chains, int rounds) {
    Map<ProbeProgram.Chase, List<Double>> rates = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      ways.forEach(
          how ->
              rates
                  .computeIfAbsent(how, _ -> new ArrayList<>())
                  .add(readsPerS(memory, how, chains)));
    }
    return rates.entrySet().stream()
        .map(
            way ->
                new Trial(
                    way.getKey(),
                    Quantiles.median(way.getValue()),
                    Collections.max(way.getValue())))
        .sorted(Comparator.comparingDouble(Trial::readsPerS).reversed());
  }

  private static double readsPerS(ProbeProgram.Memory memory, ProbeProgram.Chase how, int chains) {
    return 1e9
        * how.program().roundUp(chains, how.depth())
        * ProbeProgram.STEPS
        / nanos(memory, how, chains);
  }

  private static long nanos(ProbeProgram.Memory memory, ProbeProgram.Chase how, int chains) {
    return Math.max(
        1, how.program().chase(memory, how, how.program().roundUp(chains, how.depth())));
  }

  /** The sums that the threads write cross the same bus, so they count. */
  private double streamingGbPerS(ProbeProgram.Memory memory) {
    ProbeProgram program = programs.getLast();
    int most = (int) (MAX_STREAM_THREADS / program.groupSize());
    // Beyond the most that the output allows, a launch's time is scaled up rather than taken.
    int chunks =
        Math.min(
            most,
            LaunchSize.settle(
                4 * TRIAL_NANOS,
                count ->
                    program.stream(memory, Math.min(count, most)) * Math.max(1, count / most)));
    List<Double> rates =
        Stream.generate(
                () ->
                    (double) chunks
                        * (ProbeProgram.CHUNK_WORDS + program.groupSize())
                        * Integer.BYTES
                        / Math.max(1, program.stream(memory, chunks)))
            .limit(3)
            .toList();
    return Quantiles.median(rates);
  }
}
