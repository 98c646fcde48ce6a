package gpubench.bench;

import gpubench.device.Feature;
import gpubench.stats.Quantiles;
import gpubench.warpmix.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private record Trial(ProbeProgram.Chase how, double readsPerS, double bestReadsPerS) {}

  private final List<ProbeProgram> programs = new ArrayList<>();
  private final List<ProbeProgram.Chase> ways = new ArrayList<>();

  Probe(Workspace workspace) {
    List<Feature> features = workspace.device().info().features();
    boolean cpu = features.contains(Feature.OPENCL_CPU);
    for (int groupSize : cpu ? List.of(1) : List.of(64, 256)) {
      ProbeProgram program = new ProbeProgram(workspace, groupSize);
      programs.add(program);
      for (int l2FetchBytes : features.contains(Feature.CUDA) ? List.of(0, 32) : List.of(0)) {
        for (int depth : cpu ? List.of(32, 64, 128, 256) : List.of(1, 2, 4, 8)) {
          ways.add(new ProbeProgram.Chase(program, depth, 0, l2FetchBytes));
          ways.add(new ProbeProgram.Chase(program, depth, 1, l2FetchBytes));
        }
      }
    }
  }

  /** {@code launches} is how many full launches the best way gets. */
  Ceiling ceilingOf(Session session, Bench.Rate rate, int launches, boolean withStreaming) {
    int mib = rate.datasetMib();
    int trialChains =
        LaunchSize.settle(TRIAL_NANOS, chains -> nanos(session, mib, ways.getFirst(), chains));
    List<ProbeProgram.Chase> finalists =
        fastest(session, mib, ways, trialChains, 1).limit(FINALISTS).map(Trial::how).toList();
    Trial winner = fastest(session, mib, finalists, trialChains, 3).findFirst().orElseThrow();
    // The fastest of several noisy trials flatters itself, so the figure comes from new launches.
    int chains =
        LaunchSize.next(
            trialChains, Math.round(1e9 * trialChains * ProbeProgram.STEPS / winner.readsPerS()));
    List<Double> rates =
        Stream.generate(() -> readsPerS(session, mib, winner.how(), chains))
            .limit(Math.clamp(launches, 2, MAX_LAUNCHES))
            .toList();
    double readsPerS = rates.size() / rates.stream().mapToDouble(each -> 1 / each).sum();
    double readsPerMhash = 1e6 * Reference.READS_PER_HASH;
    double slowMhashPerS =
        rate.statistics() == null ? rate.mhashPerS() : rate.statistics().p5MhashPerS();
    return new Ceiling(
        mib,
        Integer.BYTES,
        readsPerS,
        rate.mhashPerS() * readsPerMhash / readsPerS,
        slowMhashPerS * readsPerMhash
            > NOISE * Math.max(winner.bestReadsPerS(), Collections.max(rates)),
        winner.how().toString(),
        ways.size(),
        withStreaming ? streamingGbPerS(session, mib) : null);
  }

  @Override
  public void close() {
    programs.forEach(ProbeProgram::close);
  }

  /** Best first. The ways take turns, and each counts by its median. */
  private static Stream<Trial> fastest(
      Session session, int mib, List<ProbeProgram.Chase> ways, int chains, int rounds) {
    Map<ProbeProgram.Chase, List<Double>> rates = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      ways.forEach(
          how ->
              rates
                  .computeIfAbsent(how, _ -> new ArrayList<>())
                  .add(readsPerS(session, mib, how, chains)));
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

  private static double readsPerS(Session session, int mib, ProbeProgram.Chase how, int chains) {
    return 1e9
        * how.program().roundUp(chains, how.depth())
        * ProbeProgram.STEPS
        / nanos(session, mib, how, chains);
  }

  private static long nanos(Session session, int mib, ProbeProgram.Chase how, int chains) {
    return Math.max(
        1, how.program().chase(session, mib, how, how.program().roundUp(chains, how.depth())));
  }

  /** The sums that the threads write cross the same bus, so they count. */
  private double streamingGbPerS(Session session, int mib) {
    ProbeProgram program = programs.getLast();
    int most = (int) (MAX_STREAM_THREADS / program.groupSize());
    // Beyond the most that the output allows, a launch's time is scaled up rather than taken.
    int chunks =
        Math.min(
            most,
            LaunchSize.settle(
                4 * TRIAL_NANOS,
                count ->
                    program.stream(session, mib, Math.min(count, most))
                        * Math.max(1, count / most)));
    List<Double> rates =
        Stream.generate(
                () ->
                    (double) chunks
                        * (ProbeProgram.CHUNK_WORDS + program.groupSize())
                        * Integer.BYTES
                        / Math.max(1, program.stream(session, mib, chunks)))
            .limit(3)
            .toList();
    return Quantiles.median(rates);
  }
}
