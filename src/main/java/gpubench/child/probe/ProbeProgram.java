package gpubench.child.probe;

import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WatchedProgram;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Feature;
import gpubench.device.Grid;
import gpubench.device.Source;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import gpubench.system.error.WrongResultsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;

/** Launches the kernels of kernels/probe and checks their results. Times are by device events. */
final class ProbeProgram implements AutoCloseable {
  static final int STEPS = 256;
  static final int CHUNK_WORDS = 16384;
  // For wider reads, computing the addresses takes too little of the time for vectors to help.
  private static final int WIDEST_WITH_VECTOR_INDEXES = 256;

  private static final Map<Feature, String> SHAPES =
      Map.of(
          Feature.OPENCL_CPU, "SHAPE_CPU",
          Feature.OPENCL_NVIDIA, "SHAPE_NVIDIA",
          Feature.OPENCL_AMD, "SHAPE_AMD");

  /** The bytes that the probe reads, at the start of a buffer. */
  record Table(Device.Buffer buffer, long bytes) {}

  /**
   * One way for the probe to follow its chains. The ways cover every setting that the built-in
   * packs can tune to. {@code depth} is the chains of one thread, and {@code flavour} the kind of
   * load or prefetch.
   */
  record Chase(int groupSize, int depth, int flavour, boolean vectorIndexes, int l2FetchBytes) {
    private static final List<Integer> FLAVOURS = List.of(0, 1, 2);

    /** Returns the ways for a thread to issue its reads. */
    static List<Chase> waysToRead(List<Feature> features, int readBytes) {
      List<Chase> ways = new ArrayList<>();
      for (int flavour : FLAVOURS) {
        if (features.contains(Feature.OPENCL_CPU)) {
          for (int depth : List.of(32, 64, 128, 256)) {
            ways.add(new Chase(1, depth, flavour, false, 0));
            if (readBytes <= WIDEST_WITH_VECTOR_INDEXES) {
              ways.add(new Chase(1, depth, flavour, true, 0));
            }
          }
        } else {
          List.of(1, 2, 4, 8).forEach(depth -> ways.add(new Chase(128, depth, flavour, false, 0)));
        }
      }
      return ways;
    }

    /** Returns this way of reading in every group size and L2 fetch size. */
    List<Chase> waysToLaunch(List<Feature> features) {
      if (features.contains(Feature.OPENCL_CPU)) {
        return List.of(this);
      }
      List<Chase> ways = new ArrayList<>();
      for (int fetch : features.contains(Feature.CUDA) ? List.of(0, 32, 64, 128) : List.of(0)) {
        for (int size : List.of(32, 64, 128, 256, 512)) {
          ways.add(new Chase(size, depth, flavour, vectorIndexes, fetch));
        }
      }
      return ways;
    }

    @Override
    public String toString() {
      String way = "group_size=" + groupSize + ",depth=" + depth + ",flavour=" + flavour;
      String fetch = l2FetchBytes == 0 ? "" : ",l2_fetch_bytes=" + l2FetchBytes;
      return way + (vectorIndexes ? ",vector_indexes=1" : "") + fetch;
    }
  }

  final int groupSize;
  private final OpenDevice openDevice;
  private final int readBytes;
  private final boolean cpu;
  private final int pieces;
  private final int team;
  // The bits of a word that go into the next address. chase-gpu.c says why.
  private final int addressMask;
  private final WatchedProgram program;

  ProbeProgram(OpenDevice openDevice, int groupSize, int readBytes) {
    this.openDevice = openDevice;
    this.groupSize = groupSize;
    this.readBytes = readBytes;
    List<Feature> features = openDevice.info().features();
    cpu = features.contains(Feature.OPENCL_CPU);
    pieces = pieces(features, readBytes);
    team = team(features, readBytes);
    addressMask = team == 1 ? -1 : 0;
    program = new WatchedProgram(openDevice, source(features, groupSize, readBytes));
  }

  static Source source(List<Feature> features, int groupSize, int readBytes) {
    Map<String, Integer> macros = new TreeMap<>();
    macros.put("GROUP_SIZE", groupSize);
    macros.put("STEPS", STEPS);
    macros.put("CHUNK_WORDS", CHUNK_WORDS);
    macros.put("READ_WORDS", readBytes / Integer.BYTES);
    macros.put("PIECES", pieces(features, readBytes));
    macros.put("TEAM", team(features, readBytes));
    macros.put("VECTOR_INDEXES", readBytes <= WIDEST_WITH_VECTOR_INDEXES ? 1 : 0);
    features.stream().filter(SHAPES::containsKey).forEach(kind -> macros.put(SHAPES.get(kind), 1));
    String file = features.contains(Feature.OPENCL_CPU) ? "probe/chase-cpu.c" : "probe/chase-gpu.c";
    return Source.of("the probe", Shape.prelude(macros) + Packs.builtInProgram(file));
  }

  /** A CPU reads a cache line at a time, and a GPU's thread 16 bytes. */
  private static int pieces(List<Feature> features, int readBytes) {
    return Math.ceilDiv(readBytes, features.contains(Feature.OPENCL_CPU) ? 64 : 16);
  }

  /** Returns the threads that share a read's pieces evenly, which must lie in one warp. */
  private static int team(List<Feature> features, int readBytes) {
    return features.contains(Feature.OPENCL_CPU)
        ? 1
        : Math.min(Reference.WARP, Integer.lowestOneBit(pieces(features, readBytes)));
  }

  int chainsPerGroup(Chase how) {
    return groupSize / team * how.depth();
  }

  /** Queues new chains, which must be whole groups. */
  Device.Launch launch(Table table, Chase how, int chains) {
    Device.Buffer out = openDevice.output((long) chains * team * Integer.BYTES);
    return follow(table, how, chains, openDevice.random.nextInt(), out);
  }

  long trial(Table table, Chase how, int chains) {
    report();
    return Math.max(1, openDevice.awaitForSizing(launch(table, how, chains)));
  }

  /** Runs one launch, and fails unless two chains end where the host's own reads lead. */
  void prove(Table table, Chase how, int chains) {
    report();
    int firstChain = openDevice.random.nextInt();
    Device.Buffer out = openDevice.poisonedOutput((long) chains * team * Integer.BYTES);
    follow(table, how, chains, firstChain, out).awaitNanos();
    LongToIntFunction readBack =
        offset -> {
          int[] read = table.buffer().read(offset, readBytes / Integer.BYTES);
          return sumOfPieces(word -> read[word]);
        };
    for (int chain : List.of(chains - 1, openDevice.random.nextInt(chains))) {
      int expected = endOfChain(table, firstChain + chain, STEPS, readBack);
      require(sum(out, (long) chain * team, team), expected, "chain " + chain + " of " + how);
    }
  }

  private Device.Launch follow(
      Table table, Chase how, int chains, int firstChain, Device.Buffer out) {
    openDevice.device.setL2FetchBytes(how.l2FetchBytes());
    String form = cpu ? how.vectorIndexes() ? "vector" : "scalar" : String.valueOf(how.depth());
    int groups = chains / chainsPerGroup(how);
    int setting = cpu ? how.depth() : addressMask;
    String entry = "chase_" + form + "_" + how.flavour();
    return launch(entry, groups, out, table.buffer(), places(table), firstChain, setting);
  }

  /** Returns how many different reads the table offers. */
  private int places(Table table) {
    return (int) (table.bytes() / readBytes);
  }

  /** Reads that many chunks in order, round and round the table, and checks the sum of one. */
  long stream(Table table, int chunks) {
    int inTable = (int) (table.bytes() / Integer.BYTES / CHUNK_WORDS);
    int firstChunk = openDevice.random.nextInt(inTable);
    openDevice.device.setL2FetchBytes(0);
    Device.Buffer out = openDevice.poisonedOutput((long) chunks * groupSize * Integer.BYTES);
    report();
    long nanos = launch("stream", chunks, out, table.buffer(), inTable, firstChunk).awaitNanos();
    int group = openDevice.random.nextInt(chunks);
    long firstWord = (long) ((firstChunk + group) % inTable) * CHUNK_WORDS;
    int expected = sum(table.buffer(), firstWord, CHUNK_WORDS);
    require(sum(out, (long) group * groupSize, groupSize), expected, "the sum of chunk " + group);
    return Math.max(1, nanos);
  }

  /** Fills a table of whole MiB, so that {@link #alone} can be checked without reading it back. */
  void fill(Table table) {
    report();
    int chunks = (int) (table.bytes() / Integer.BYTES / CHUNK_WORDS);
    launch("fill_table", chunks, openDevice.output(Integer.BYTES), table.buffer()).awaitNanos();
  }

  /** Follows one chain through a table that {@link #fill} has made, and checks where it ends. */
  long alone(Table table, int steps, int l2FetchBytes) {
    report();
    int chain = openDevice.random.nextInt();
    openDevice.device.setL2FetchBytes(l2FetchBytes);
    Device.Buffer out = openDevice.poisonedOutput((long) team * Integer.BYTES);

    int[] numbers = {places(table), chain, addressMask, steps};
    long nanos = launch("chase_alone", 1, out, table.buffer(), numbers).awaitNanos();
    LongToIntFunction asFilled =
        offset -> sumOfPieces(word -> Words.scramble((int) (offset / Integer.BYTES) + word));
    require(sum(out, 0, team), endOfChain(table, chain, steps, asFilled), "a lone chain");
    return nanos;
  }

  @Override
  public void close() {
    program.close();
  }

  private Device.Launch launch(
      String entry, int groups, Device.Buffer out, Device.Buffer table, int... numbers) {
    List<Argument> arguments = WatchedProgram.arguments(List.of(out, table), numbers);
    return program.launch(entry, Grid.line(groups, groupSize), arguments);
  }

  private void report() {
    openDevice.working("measuring the memory's limit");
  }

  /** Returns the sum of what the chain's threads should have written. */
  private int endOfChain(Table table, int chain, int steps, LongToIntFunction piecesAt) {
    int at = Words.scramble(chain);
    int sum = 0;
    for (int step = 0; step < steps; step++) {
      long offset = Integer.toUnsignedLong(Words.mulhi(at, places(table))) * readBytes;
      int words = piecesAt.applyAsInt(offset);
      at = next(at, step, words & addressMask);
      sum += words & ~addressMask;
    }
    return team * at + sum;
  }

  /** Adds the first word of each piece of a read. */
  private int sumOfPieces(IntUnaryOperator wordAt) {
    int sum = 0;
    for (int piece = 0; piece < pieces; piece++) {
      sum += wordAt.applyAsInt(piece * readBytes / Integer.BYTES / pieces);
    }
    return sum;
  }

  /** The same as NEXT in probe.c. */
  static int next(int at, int step, int word) {
    return at * 9 + step + word;
  }

  private static int sum(Device.Buffer buffer, long firstWord, int words) {
    return IntStream.of(buffer.read(firstWord * Integer.BYTES, words)).sum();
  }

  private static void require(int actual, int expected, String what) {
    if (actual != expected) {
      throw new WrongResultsException(
          "the probe is wrong at %s: expected %08x, got %08x. The probe is gpubench's own"
              + " kernel, so suspect the device's memory or its compiler.",
          what, expected, actual);
    }
  }
}
