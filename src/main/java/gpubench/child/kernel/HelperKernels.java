package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.system.Words;
import java.math.BigInteger;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * gpubench's own small kernels, which serve every pack on a device: checksums, poison, samples and
 * input messages. Each source is compiled when it is first used.
 */
public final class HelperKernels implements AutoCloseable {
  // The byte orders, as compare_digests numbers them.
  private static final List<Order> ORDERS = List.of(Order.BIG, Order.LITTLE, Order.WORDS);
  private static final int GROUP_SIZE = 64;
  private static final int LEAST_RUN = 32;
  // PoCL would generate the code a second time for a larger grid, perhaps inside a timed step.
  private static final int MOST_THREADS = 32768;
  // This is enough for every worker thread to get some groups, even on a busy host.
  private static final int CLEARING_GROUPS_PER_CORE = 8192;
  private static final Value NONCE = Value.u64("nonce");
  private static final Expression COUNT = Expression.of("count");

  /** A random order of a launch's warps. For any n, the first n are spread evenly over it. */
  public record WarpOrder(int first, int step, int warps) {
    private static final double GOLDEN_SHARE = 0.6180339887;

    public static WarpOrder of(int warps, RandomGenerator random) {
      int step = (int) (warps * GOLDEN_SHARE);
      // A step that shares no factor with the number of warps meets each of them once.
      while (!BigInteger.valueOf(step).gcd(BigInteger.valueOf(warps)).equals(BigInteger.ONE)) {
        step++;
      }
      return new WarpOrder(random.nextInt(warps), step, warps);
    }

    /** Returns the warp at that place in the order, as the kernel keep_warps computes it. */
    public int warp(int place) {
      return (int) ((first + (long) place * step) % warps);
    }
  }

  private final OpenDevice openDevice;
  private final Map<String, WatchedProgram> programsByFile = new HashMap<>();
  private final SequencedMap<IntBuffer, Device.Buffer> templates = new LinkedHashMap<>();
  private Device.@Nullable Buffer total;

  HelperKernels(OpenDevice openDevice) {
    this.openDevice = openDevice;
  }

  /** Returns the program of a file under kernels/ that needs nothing but platform.h. */
  public WatchedProgram program(String title, String file, int groupSize) {
    // Another thread may use the map during a compile, which rules out computeIfAbsent.
    WatchedProgram program = programsByFile.get(file);
    if (program == null) {
      program = compile(title, file, groupSize);
      programsByFile.put(file, program);
    }
    return program;
  }

  /** Returns a checksum of up to that many words of the parts, at the device's streaming speed. */
  int checksum(List<Device.Buffer> parts, long words) {
    if (total == null) {
      total = openDevice.allocate("checksum", Integer.BYTES);
    }
    total.fill(0);
    long left = words;
    for (Device.Buffer part : parts) {
      long here = Math.min(left, part.bytes() / Integer.BYTES);
      launch("sum_words", here, List.of(total, part)).awaitNanos();
      left -= here;
    }
    return total.read(0, 1)[0];
  }

  public Device.Launch poison(Device.Buffer digests, long words, int poison) {
    return launch("poison_words", words, List.of(digests), poison);
  }

  /** Queues a kernel that does nothing, and leaves the buffer that it must be given untouched. */
  Device.Launch emptyLaunch(Device.Buffer any) {
    return poison(any, 0, 0);
  }

  /** Adds to the counter the first {@code count} digests that are still poison. */
  public Device.Launch countUnwritten(
      Device.Buffer counter,
      Device.Buffer digests,
      ResultLayout.Digest layout,
      int count,
      int poison) {
    int[] numbers = {poison, layout.stride(), layout.hashBytes()};
    return launch("count_unwritten", count, List.of(counter, digests), numbers);
  }

  /**
   * Compares {@code count} digests of {@code a}, from that place on, with the first ones of {@code
   * b}. The buffer {@code differences} gets their number, and as many of their places as it holds.
   */
  public Device.Launch compareDigests(
      Device.Buffer differences,
      Device.Buffer a,
      int firstOfA,
      ResultLayout.Digest ofA,
      Device.Buffer b,
      ResultLayout.Digest ofB,
      int count) {
    int[] numbers = {
      (int) (differences.bytes() / Integer.BYTES) - 1,
      Math.min(ofA.hashBytes(), ofB.hashBytes()),
      firstOfA,
      ofA.stride(),
      ofA.hashBytes(),
      ORDERS.indexOf(ofA.order()),
      ofB.stride(),
      ofB.hashBytes(),
      ORDERS.indexOf(ofB.order())
    };
    return launch("compare_digests", count, List.of(differences, a, b), numbers);
  }

  /** Copies the first {@code count} warps of the order, to the warp {@code at} of a buffer. */
  public Device.Launch keepWarps(
      Device.Buffer kept,
      int at,
      Device.Buffer digests,
      int warpBytes,
      WarpOrder order,
      int count) {
    int words = warpBytes / Integer.BYTES;
    int[] numbers = {at * words, order.first(), order.step(), order.warps(), words};
    return launch("keep_warps", (long) count * words, List.of(kept, digests), numbers);
  }

  /**
   * Copies that many digests from a kernel's own buffer to that place among the batch's digests, or
   * the other way unless {@code joining}.
   */
  Device.Launch moveDigests(
      Device.Buffer digests,
      int place,
      ResultLayout.Digest layout,
      Device.Buffer own,
      ResultLayout.Placement placement,
      int count,
      boolean joining) {
    List<Argument> arguments =
        WatchedProgram.arguments(List.of(digests), place, layout.stride(), layout.hashBytes());
    arguments.add(Argument.of(own));
    arguments.addAll(List.of(Argument.u64(placement.firstAt()), Argument.u64(placement.stride())));
    arguments.add(Argument.u32(joining ? 1 : 0));
    return launchWith("move_digests", count, arguments);
  }

  /**
   * Queues the writing of each nonce's input message, since the host could not keep up with a GPU.
   * Only a new template, as for another header, waits for the device.
   */
  Device.Launch writeMessages(Device.Buffer messages, Storage.Messages template, Scope scope) {
    WatchedProgram program = program("the message writer", "custom/messages.c", GROUP_SIZE);
    int[] codes = template.codes(scope);
    long words = Math.ceilDiv(COUNT.size(scope) * codes.length, Integer.BYTES);
    return program.launch(
        "write_messages",
        Grid.line((int) Math.ceilDiv(words, GROUP_SIZE), GROUP_SIZE),
        List.of(
            Argument.of(messages),
            Argument.of(stored(codes)),
            Argument.u32(codes.length),
            new Argument.ByValue(NONCE.bytes(scope)),
            Argument.u64(words)));
  }

  /**
   * Zeroes the local memory of a CPU device. A kernel that lacks a barrier reads what an earlier
   * kernel left there. Such a word, used as an index, would crash the process, whereas a zero gives
   * a wrong hash that the gate can report.
   */
  public void clearLocalMemory() {
    if (!openDevice.isCpu()) {
      return;
    }
    try (var program = compile("the kernel that clears local memory", "custom/clear-local.c", 1)) {
      Grid grid = Grid.line(CLEARING_GROUPS_PER_CORE * openDevice.info().computeUnits(), 1);
      program.launch("clear_local", grid, List.of(Argument.u32(0))).awaitNanos();
    }
  }

  @Override
  public void close() {
    templates.values().forEach(Device.Buffer::close);
    Optional.ofNullable(total).ifPresent(Device.Buffer::close);
    programsByFile.values().forEach(WatchedProgram::close);
  }

  private WatchedProgram compile(String title, String file, int groupSize) {
    String text = Shape.prelude(Map.of("GROUP_SIZE", groupSize)) + Packs.builtInProgram(file);
    return new WatchedProgram(openDevice, Source.of(title, text));
  }

  private Device.Buffer stored(int[] codes) {
    IntBuffer key = IntBuffer.wrap(codes);
    Device.Buffer buffer = templates.get(key);
    if (buffer == null) {
      if (templates.size() == Field.MAX_ENTRIES) {
        templates.pollFirstEntry().getValue().close();
      }
      buffer = openDevice.allocate("message template", (long) codes.length * Integer.BYTES);
      buffer.write(0, Words.bytes(codes));
    }
    templates.putLast(key, buffer);
    return buffer;
  }

  private Device.Launch launch(
      String entry, long items, List<Device.Buffer> buffers, int... numbers) {
    return launchWith(entry, items, WatchedProgram.arguments(buffers, numbers));
  }

  /** Every check's last two arguments are the number of items in all, and for each thread. */
  private Device.Launch launchWith(String entry, long items, List<Argument> leading) {
    int run = (int) Math.max(LEAST_RUN, Math.ceilDiv(items, MOST_THREADS));
    int groups = (int) Math.max(1, Math.ceilDiv(items, (long) run * GROUP_SIZE));
    List<Argument> arguments = new ArrayList<>(leading);
    arguments.addAll(List.of(Argument.u64(items), Argument.u32(run)));
    return program("gpubench's checks", "checks/checks.c", GROUP_SIZE)
        .launch(entry, Grid.line(groups, GROUP_SIZE), arguments);
  }
}
