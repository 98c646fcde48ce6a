package gpubench.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.kernel.HelperKernels.WarpOrder;
import gpubench.device.Argument;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Handle;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Sha256;
import gpubench.system.error.CompileException;
import gpubench.system.error.OutOfMemoryException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Runs tiny-mh with the CPU reference, and records how it was driven. Like a GPU, it takes as long
 * for part of a wave as for a whole one.
 */
public final class FakeDevice implements Device {
  static final long LAUNCH_NANOS = 200_000_000;
  private static final Reference REFERENCE =
      TestPacks.tiny().algorithm().orElseThrow().newReference();

  // Seeded tests launch the same nonces again and again, and hashing them is most of their time.
  private static final Map<Vectors.Warp, List<String>> HASHED = new ConcurrentHashMap<>();
  private static final int[] DATASET =
      IntStream.range(0, 4 << 14)
          .parallel()
          .mapToObj(REFERENCE::item)
          .flatMapToInt(IntStream::of)
          .toArray();

  /** {@code queuedBefore} is how many launches had not been waited for when this one came. */
  public record HashLaunch(boolean inline, long firstNonce, int count, int queuedBefore) {}

  public record ChaseLaunch(String entry, int groupSize, int threads, int l2FetchBytes) {}

  public final List<ChaseLaunch> chases = new ArrayList<>();
  public final List<HashLaunch> launches = new ArrayList<>();
  public Predicate<HashLaunch> writesNothing = _ -> false;
  public LongPredicate wrongNonce = _ -> false;
  public LongPredicate skippedNonce = _ -> false;
  public int wrongCacheWord = -1;
  public String failsToCompile = "no source has this";
  public String hashesWrongly = "no source has this";
  public ToLongFunction<String> launchNanos = _ -> LAUNCH_NANOS;
  public ToIntFunction<String> wave = _ -> 512;
  public int openPrograms;
  public int compiles;
  public int itemsRecomputed;
  public boolean fillLacksMemory;
  public boolean checkWritesNothing;
  public int[] cache;
  public int[] dataset;
  public int openBuffers;
  public long roomBytes = 1L << 30;

  /** What the events report of a launch's true time. */
  public LongUnaryOperator timer = nanos -> nanos;

  /** Time passes only while a launch is awaited. */
  public final SimulatedClock clock = new SimulatedClock();

  private int queued;
  private int l2FetchBytes;
  private boolean wrongVariant;

  @Override
  public DeviceInfo info() {
    return TestDevices.info(Lane.Name.CUDA, 0, "Fake", DeviceInfo.Kind.GPU);
  }

  @Override
  public Declarations inspect(Source source) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Program compile(Source given) {
    String source = given.text();
    int ofAPack = source.contains("sum_words") ? 0 : 1;
    compiles += ofAPack;
    openPrograms += ofAPack;
    return new Program() {
      @Override
      public Kernel kernel(String name) {
        if (source.contains(failsToCompile)) {
          throw new CompileException("refused");
        }
        return (grid, arguments) -> {
          if (source.contains("sum_words")) {
            check(name, arguments);
            return () -> 1000;
          }
          wrongVariant = source.contains(hashesWrongly);
          int lanes =
              name.startsWith("chase")
                  ? grid.groupsAlong(0) * grid.groupSize()
                  : value(arguments.getLast()).getInt();
          long nanos =
              launchNanos.applyAsLong(source)
                  * Math.max(1, Math.ceilDiv(lanes, wave.applyAsInt(source)));
          if (name.startsWith("chase")) {
            chases.add(new ChaseLaunch(name, grid.groupSize(), lanes, l2FetchBytes));
          }
          execute(name, given.title().contains("inline"), arguments);
          queued++;
          return () -> {
            queued--;
            clock.advance(nanos);
            return timer.applyAsLong(nanos);
          };
        };
      }

      @Override
      public Binary binary(String entry) {
        return new Binary(
            Sha256.hex(source.getBytes(UTF_8)), source.length(), "fake", List.of(), null);
      }

      @Override
      public void close() {
        openPrograms -= ofAPack;
      }
    };
  }

  @Override
  public Buffer allocate(long bytes) {
    openBuffers++;
    return new Words(new int[(int) (bytes / 4)]);
  }

  @Override
  public void close() {}

  @Override
  public void setL2FetchBytes(int bytes) {
    l2FetchBytes = bytes;
  }

  @Override
  public long allocatedBytes() {
    return 0;
  }

  @Override
  public long roomBytes() {
    return roomBytes;
  }

  private void execute(String kernel, boolean inline, List<Argument> arguments) {
    int[] out = words(arguments.getFirst());
    int count = value(arguments.getLast()).getInt();
    ByteBuffer first = value(arguments.get(arguments.size() - 2));
    if (kernel.startsWith("chase")) {
      return;
    }
    if (kernel.equals("check_dataset")) {
      itemsRecomputed += count;
      for (int i = 0; i < count && !checkWritesNothing; i++) {
        int item = first.getInt(0) + i;
        out[2 * i] =
            IntStream.range(16 * item, 16 * item + 16)
                .map(word -> dataset[word] ^ DATASET[word])
                .reduce(0, (a, b) -> a | b);
        out[2 * i + 1] = item;
      }
    } else if (kernel.equals("fill_cache")) {
      cache = out;
      IntStream.range(0, count * 1024)
          .forEach(i -> out[i] = REFERENCE.cache().get(i) ^ (i == wrongCacheWord ? 1 : 0));
    } else if (kernel.equals("fill_dataset")) {
      if (fillLacksMemory && first.getInt(0) > 0) {
        throw new OutOfMemoryException("the driver put off the allocation");
      }
      dataset = out;
      System.arraycopy(DATASET, first.getInt(0) * 16, out, first.getInt(0) * 16, count * 16);
    } else if (count > 0) {
      HashLaunch launch = new HashLaunch(inline, first.getLong(), count, queued);
      launches.add(launch);
      if (!writesNothing.test(launch)) {
        hash(
            out,
            launch,
            HexFormat.of().formatHex(value(arguments.get(4)).array()),
            value(arguments.get(2)).getInt() >> 18);
      }
    }
  }

  /** The kernels of checks.c, for digests of 8 bytes. */
  private void check(String kernel, List<Argument> arguments) {
    int[] out = words(arguments.getFirst());
    int items = (int) value(arguments.get(arguments.size() - 2)).getLong();
    switch (kernel) {
      case "sum_words" -> out[0] += Arrays.hashCode(Arrays.copyOf(words(arguments.get(1)), items));
      case "poison_words" -> Arrays.fill(out, 0, items, value(arguments.get(1)).getInt());
      case "count_unwritten" -> {
        int[] digests = words(arguments.get(1));
        int poison = value(arguments.get(2)).getInt();
        out[0] +=
            (int)
                IntStream.range(0, items)
                    .filter(i -> digests[2 * i] == poison && digests[2 * i + 1] == poison)
                    .count();
      }
      default -> {
        int[] numbers =
            arguments.subList(2, 6).stream().mapToInt(each -> value(each).getInt()).toArray();
        WarpOrder order = new WarpOrder(numbers[1], numbers[2], numbers[3]);
        for (int i = 0; i < items / 64; i++) {
          System.arraycopy(
              words(arguments.get(1)), 64 * order.warp(i), out, numbers[0] + 64 * i, 64);
        }
      }
    }
  }

  private static int[] words(Argument argument) {
    return ((Words) ((Argument.DeviceBuffer) argument).handle()).words;
  }

  private void hash(int[] out, HashLaunch launch, String header, int datasetMib) {
    for (int start = 0; start < launch.count(); start += 32) {
      Vectors.Warp blank =
          new Vectors.Warp(header, datasetMib, launch.firstNonce() + start, List.of());
      List<String> warp = HASHED.computeIfAbsent(blank, _ -> blank.computedBy(REFERENCE).hashes());
      for (int i = start; i < start + 32; i++) {
        long hash =
            HexFormat.fromHexDigitsToLong(warp.get(i % 32))
                ^ (wrongVariant || wrongNonce.test(launch.firstNonce() + i) ? 1L << 63 : 0);
        if (!skippedNonce.test(launch.firstNonce() + i)) {
          out[2 * i] = (int) hash;
          out[2 * i + 1] = (int) (hash >>> 32);
        }
      }
    }
  }

  private static ByteBuffer value(Argument argument) {
    return ByteBuffer.wrap(((Argument.ByValue) argument).bytes()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private final class Words implements Buffer, Handle {
    private final int[] words;

    Words(int[] words) {
      this.words = words;
    }

    @Override
    public Handle handle() {
      return this;
    }

    @Override
    public long bytes() {
      return 4L * words.length;
    }

    @Override
    public void fill(int word) {
      Arrays.fill(words, word);
    }

    @Override
    public void copyTo(long offset, Buffer target, long targetOffset, long length) {
      System.arraycopy(
          words,
          (int) offset / 4,
          ((Words) target.handle()).words,
          (int) targetOffset / 4,
          (int) length / 4);
    }

    @Override
    public void upload(long offset, MemorySegment source) {
      MemorySegment.ofArray(words).asSlice(offset).copyFrom(source);
    }

    @Override
    public void download(long offset, MemorySegment target) {
      target.copyFrom(MemorySegment.ofArray(words).asSlice(offset, target.byteSize()));
    }

    @Override
    public void close() {
      openBuffers--;
    }
  }
}
