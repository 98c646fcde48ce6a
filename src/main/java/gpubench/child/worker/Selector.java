package gpubench.child.worker;

import static java.util.Objects.requireNonNull;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WatchedProgram;
import gpubench.child.kernel.WriteCheck;
import gpubench.child.task.NonceRange;
import gpubench.child.timing.TimedLaunches;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.pack.VectorsReader;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.system.Words;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares a launch's digests with a target on the device, so that only hits reach the host. */
final class Selector implements AutoCloseable {
  static final int CAPACITY = 8192;
  private static final int GROUP_SIZE = 256;

  private final OpenDevice openDevice;
  private final WatchedProgram program;
  private final Device.Buffer counter;
  private final Device.Buffer entries;
  private final Device.Buffer target;
  private final WriteCheck writeCheck;
  private Device.@Nullable Buffer digests;
  private @Nullable HashKernel lastKernel;
  private String storedTarget = "";

  /** Takes what {@link #compile} gave, which several may share. */
  Selector(OpenDevice openDevice, WatchedProgram program) {
    this.openDevice = openDevice;
    this.program = program;
    writeCheck = new WriteCheck(openDevice);
    counter = openDevice.allocate("count of hits", Integer.BYTES);
    target = openDevice.allocate("target", VectorsReader.MAX_HASH_BYTES);
    entries =
        openDevice.allocate(
            "list of hits", (long) CAPACITY * entryBytes(VectorsReader.MAX_HASH_BYTES));
  }

  static WatchedProgram compile(OpenDevice openDevice) {
    return WatchedProgram.helper(
        openDevice, "the kernel that selects hits", "serve/select.c", GROUP_SIZE);
  }

  /** Returns the buffer that a launch's digests must go to. */
  Device.Buffer digests(long bytes) {
    if (digests == null || digests.bytes() < bytes) {
      freeDigests();
      digests = openDevice.allocate("output buffer", bytes);
    }
    return digests;
  }

  /** Queues a launch into the buffer that {@link #digests} gave last. */
  Device.Launch hash(HashKernel kernel, Job job) {
    if (!kernel.equals(lastKernel)) {
      writeCheck.checkNext();
      lastKernel = kernel;
    }
    return writeCheck.launch(
        kernel, kernel.loaded.pack().datasetMib(), job, requireNonNull(digests));
  }

  /** As hex. A change waits for the queue. */
  void setTarget(String hex) {
    if (!hex.equals(storedTarget)) {
      target.write(0, Arrays.copyOf(HexFormat.of().parseHex(hex), VectorsReader.MAX_HASH_BYTES));
      storedTarget = hex;
    }
  }

  void emptyTheList() {
    counter.fill(0);
  }

  /**
   * Queues the comparison of that many digests from the place {@code first} on. Their hits join the
   * list, at {@code base} plus their places.
   */
  Device.Launch launch(ResultLayout.Digest layout, int first, int count, int base) {
    boolean reversed = layout.order() == Order.LITTLE;
    return program.launch(
        "select_hits",
        Grid.line(Math.ceilDiv(count, GROUP_SIZE), GROUP_SIZE),
        List.of(
            Argument.of(counter),
            Argument.of(entries),
            Argument.u32(CAPACITY),
            Argument.of(requireNonNull(digests)),
            Argument.u32(layout.stride()),
            Argument.u32(hashBytes()),
            Argument.u32(layout.order() == Order.WORDS ? 3 : 0),
            Argument.u32(reversed ? -1 : 1),
            Argument.u32(reversed ? layout.hashBytes() - 1 : 0),
            Argument.of(target),
            Argument.u32(first),
            Argument.u32(count),
            Argument.u32(base)));
  }

  /**
   * Returns the hits since the list was emptied, of which it holds up to {@link #CAPACITY}. Fails
   * if a launch left digests unwritten, since the hits among those are lost.
   */
  int found() {
    HashKernel kernel = requireNonNull(lastKernel);
    writeCheck
        .fault()
        .ifPresent(
            fault -> {
              throw TimedLaunches.spotCheckFailure(
                  kernel, kernel.loaded.pack().datasetMib(), fault);
            });
    return counter.read(0, 1)[0];
  }

  /** Returns the hits in order. {@code firstNonce} is the nonce of the first digest. */
  List<NonceRange.Hit> hits(int found, long firstNonce) {
    if (found == 0) {
      return List.of();
    }
    int size = entryBytes(hashBytes());
    int[] words = entries.read(0, found * size / Integer.BYTES);
    byte[] bytes = Words.bytes(words);
    return IntStream.range(0, found)
        .mapToObj(
            i ->
                new NonceRange.Hit(
                    firstNonce + words[i * size / Integer.BYTES],
                    HexFormat.of()
                        .formatHex(
                            bytes,
                            i * size + Integer.BYTES,
                            i * size + Integer.BYTES + hashBytes())))
        .sorted(Comparator.comparingLong(hit -> hit.nonce() - firstNonce))
        .toList();
  }

  @Override
  public void close() {
    freeDigests();
    writeCheck.close();
    List.of(counter, entries, target).forEach(Device.Buffer::close);
  }

  private void freeDigests() {
    Optional.ofNullable(digests).ifPresent(Device.Buffer::close);
    digests = null;
  }

  private int hashBytes() {
    return storedTarget.length() / 2;
  }

  private static int entryBytes(int hashBytes) {
    return Integer.BYTES * (1 + Math.ceilDiv(hashBytes, Integer.BYTES));
  }
}
