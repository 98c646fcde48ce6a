package gpubench.bench;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.Words;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Feature;
import gpubench.device.Source;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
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
  private static final int CHAINS_CHECKED = 2;

  /** The start of a buffer. */
  record Memory(Device.Buffer buffer, long bytes) {}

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
  private final int readBytes;
  private final int pieces;
  private final int team;
  private final WatchedProgram program;

  ProbeProgram(Workspace workspace, int groupSize, int readBytes) {
    this.workspace = workspace;
    this.groupSize = groupSize;
    this.readBytes = readBytes;
    List<Feature> features = workspace.device().info().features();
    boolean cpu = features.contains(Feature.OPENCL_CPU);
    pieces = Math.ceilDiv(readBytes, cpu ? 64 : 16);
    team = cpu ? 1 : pieces;
    program =
        new WatchedProgram(
            workspace.device(), workspace.watchdog(), Source.of("the probe", source(features)));
  }

  private String source(List<Feature> features) {
    Map<String, Integer> macros =
        new TreeMap<>(
            Map.of(
                "GROUP_SIZE",
                groupSize,
                "STEPS",
                STEPS,
                "CHUNK_WORDS",
                CHUNK_WORDS,
                "READ_WORDS",
                readBytes / Integer.BYTES,
                "PIECES",
                pieces));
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
        + Packs.builtInSource("common/platform.h")
        + Packs.builtInSource("probe/probe.c");
  }

  /** The chains of a launch come in whole groups. */
  int roundUp(int chains, int depth) {
    int perGroup = groupSize / team * depth;
    return Math.ceilDiv(chains, perGroup) * perGroup;
  }

  /**
   * Follows new chains, and fails with {@code WRONG_RESULTS} unless a few of them end where the
   * host's own reads lead.
   */
  long chase(Memory memory, Chase how, int chains) {
    int firstChain = workspace.random().nextInt();
    workspace.device().setL2FetchBytes(how.l2FetchBytes());
    Device.Buffer out = workspace.poisonedOutput((long) chains * team * Integer.BYTES);
    long nanos =
        launch(
            "chase_" + how.depth() + "_" + how.flavour(),
            chains / how.depth() / (groupSize / team),
            out,
            memory.buffer(),
            (int) (memory.bytes() / readBytes),
            firstChain);
    IntStream.concat(
            IntStream.of(chains - 1), workspace.random().ints(CHAINS_CHECKED - 1, 0, chains))
        .forEach(
            chain ->
                require(
                    sum(out, (long) chain * team, team),
                    endOfChain(memory, firstChain, chain),
                    "chain " + chain + " of " + how));
    return nanos;
  }

  /** Reads that many chunks in order, round and round the table, and checks the sum of one. */
  long stream(Memory memory, int chunks) {
    int inTable = (int) (memory.bytes() / Integer.BYTES / CHUNK_WORDS);
    int firstChunk = workspace.random().nextInt(inTable);
    workspace.device().setL2FetchBytes(0);
    Device.Buffer out = workspace.poisonedOutput((long) chunks * groupSize * Integer.BYTES);
    long nanos = launch("stream", chunks, out, memory.buffer(), inTable, firstChunk);
    int group = workspace.random().nextInt(chunks);
    require(
        sum(out, (long) group * groupSize, groupSize),
        sum(memory.buffer(), (long) ((firstChunk + group) % inTable) * CHUNK_WORDS, CHUNK_WORDS),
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
    return program.launch(entry, groups, groupSize, 0, arguments).awaitNanos();
  }

  private int endOfChain(Memory memory, int firstChain, int chain) {
    int at = Words.scramble(firstChain + chain);
    int sum = 0;
    for (int step = 0; step < STEPS; step++) {
      int[] read =
          memory
              .buffer()
              .read(
                  Integer.toUnsignedLong(Words.mulhi(at, (int) (memory.bytes() / readBytes)))
                      * readBytes,
                  readBytes / Integer.BYTES);
      at = at * 0x9e3779b1 + read[0] + chain;
      for (int piece = 0; piece < pieces && pieces > 1; piece++) {
        sum += read[piece * read.length / pieces];
      }
    }
    return team * at + sum;
  }

  private static int sum(Device.Buffer buffer, long firstWord, int words) {
    return IntStream.of(buffer.read(firstWord * Integer.BYTES, words)).sum();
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
