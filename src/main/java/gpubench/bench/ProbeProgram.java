package gpubench.bench;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Feature;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.warpmix.Parameters;
import gpubench.warpmix.Reference;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * kernels/probe on a device. Each method launches once, waits, and gives the time by device events.
 */
final class ProbeProgram implements AutoCloseable {
  static final int STEPS = 256;
  static final int CHUNK_WORDS = 16384;
  private static final int CHAINS_CHECKED = 4;

  /** One way to chase: chains for each thread, kind of load, and fetch size. */
  record Chase(ProbeProgram program, int depth, int flavour, int l2FetchBytes) {
    @Override
    public String toString() {
      return "group_size="
          + program.groupSize
          + ",depth="
          + depth
          + ",flavour="
          + flavour
          + (l2FetchBytes == 0 ? "" : ",l2_fetch_bytes=" + l2FetchBytes);
    }
  }

  private final Workspace workspace;
  private final int groupSize;
  private final WatchedProgram program;

  ProbeProgram(Workspace workspace, int groupSize) {
    this.workspace = workspace;
    this.groupSize = groupSize;
    program =
        new WatchedProgram(
            workspace.device(),
            workspace.watchdog(),
            "the probe",
            source(workspace.device().info().features(), groupSize));
  }

  private static String source(List<Feature> features, int groupSize) {
    Map<String, Integer> macros =
        new TreeMap<>(Map.of("GROUP_SIZE", groupSize, "STEPS", STEPS, "CHUNK_WORDS", CHUNK_WORDS));
    Map.of(
            Feature.OPENCL_CPU,
            "SHAPE_CPU",
            Feature.OPENCL_NVIDIA,
            "SHAPE_NVIDIA",
            Feature.OPENCL_AMD,
            "SHAPE_AMD")
        .forEach(
            (feature, macro) -> {
              if (features.contains(feature)) {
                macros.put(macro, 1);
              }
            });
    return Shape.prelude(macros)
        + Packs.builtInSource("warpmix/platform.h")
        + Packs.builtInSource("probe/probe.c");
  }

  /** The chains of a launch come in whole groups. */
  int roundUp(int chains, int depth) {
    return Math.ceilDiv(chains, groupSize * depth) * groupSize * depth;
  }

  /**
   * Follows new chains, and fails with {@code WRONG_RESULTS} unless a few of them end where the CPU
   * says.
   */
  long chase(Session session, int datasetMib, Chase how, int chains) {
    int words = Parameters.datasetWords(datasetMib);
    int firstChain = workspace.random().nextInt();
    workspace.device().setL2FetchBytes(how.l2FetchBytes());
    Device.Buffer out = workspace.poisonedOutput(Math.ceilDiv(chains, 2));
    long nanos =
        launch(
            "chase_" + how.depth() + "_" + how.flavour(),
            chains / how.depth() / groupSize,
            out,
            session.tables().dataset(datasetMib),
            words,
            firstChain);
    IntStream.concat(
            IntStream.of(chains - 1), workspace.random().ints(CHAINS_CHECKED - 1, 0, chains))
        .forEach(
            chain ->
                require(
                    out.read((long) chain * Integer.BYTES, 1)[0],
                    endOfChain(session.reference(), words, firstChain, chain),
                    "chain " + chain + " of " + how));
    return nanos;
  }

  /** Reads that many chunks in order, round and round the dataset, and checks the sum of one. */
  long stream(Session session, int datasetMib, int chunks) {
    int inDataset = Integer.divideUnsigned(Parameters.datasetWords(datasetMib), CHUNK_WORDS);
    int firstChunk = workspace.random().nextInt(inDataset);
    workspace.device().setL2FetchBytes(0);
    Device.Buffer out = workspace.poisonedOutput(Math.ceilDiv(chunks * groupSize, 2));
    long nanos =
        launch("stream", chunks, out, session.tables().dataset(datasetMib), inDataset, firstChunk);
    int group = workspace.random().nextInt(chunks);
    int firstWord = (firstChunk + group) % inDataset * CHUNK_WORDS;
    Reference reference = session.reference();
    require(
        IntStream.of(out.read((long) group * groupSize * Integer.BYTES, groupSize)).sum(),
        IntStream.range(0, CHUNK_WORDS).map(i -> reference.datasetWord(firstWord + i)).sum(),
        "the sum of chunk " + group);
    return nanos;
  }

  int groupSize() {
    return groupSize;
  }

  @Override
  public void close() {
    program.close();
  }

  private long launch(
      String entry, int groups, Device.Buffer out, Device.Buffer table, int size, int first) {
    workspace.progress().working(Progress.Activity.of("measuring the memory's limit"));
    List<Argument> arguments =
        List.of(Argument.of(out), Argument.of(table), Argument.u32(size), Argument.u32(first));
    return program.launch(entry, groups, groupSize, arguments).awaitNanos();
  }

  private static int endOfChain(Reference reference, int words, int firstChain, int chain) {
    int at = firstChain + chain;
    at = (at ^ (at >>> 16)) * 0x85ebca6b;
    at = (at ^ (at >>> 13)) * 0xc2b2ae35;
    at ^= at >>> 16;
    for (int step = 0; step < STEPS; step++) {
      at +=
          reference.datasetWord(
                  (int) ((Integer.toUnsignedLong(at) * Integer.toUnsignedLong(words)) >>> 32))
              + chain;
    }
    return at;
  }

  private static void require(int actual, int expected, String what) {
    if (actual != expected) {
      throw Failure.WRONG_RESULTS.error(
          String.format(
              Locale.ROOT,
              "the probe is wrong at %s: expected %08x, got %08x",
              what,
              expected,
              actual));
    }
  }
}
