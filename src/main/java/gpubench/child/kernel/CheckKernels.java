package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.pack.recipe.ResultLayout;
import java.util.List;
import java.util.stream.Stream;

/** gpubench's own kernels for checksums, poison and samples, whose source is in kernels/checks. */
public final class CheckKernels implements AutoCloseable {
  private static final int GROUP_SIZE = 64;
  private static final int LEAST_RUN = 32;
  // PoCL would generate the code a second time for a larger grid, perhaps inside a timed step.
  private static final int MOST_THREADS = 32768;

  private final WatchedProgram program;
  private final Device.Buffer total;

  CheckKernels(OpenDevice openDevice) {
    program = WatchedProgram.helper(openDevice, "gpubench's checks", "checks/checks.c", GROUP_SIZE);
    total = openDevice.allocate("checksum", Integer.BYTES);
  }

  /** Returns a checksum of up to that many words of the parts, at the device's streaming speed. */
  int checksum(List<Device.Buffer> parts, long words) {
    total.fill(0);
    long left = words;
    for (Device.Buffer part : parts) {
      long here = Math.min(left, part.bytes() / Integer.BYTES);
      launch("sum_words", here, Argument.of(total), Argument.of(part)).awaitNanos();
      left -= here;
    }
    return total.read(0, 1)[0];
  }

  public Device.Launch poison(Device.Buffer digests, long words, int poison) {
    return launch("poison_words", words, Argument.of(digests), Argument.u32(poison));
  }

  /** Adds to the counter the digests that are still poison. */
  public Device.Launch countUnwritten(
      Device.Buffer counter,
      Device.Buffer digests,
      ResultLayout.Digest layout,
      int nonces,
      int poison) {
    return launch(
        "count_unwritten",
        nonces,
        Argument.of(counter),
        Argument.of(digests),
        Argument.u32(poison),
        Argument.u32(layout.stride()),
        Argument.u32(layout.hashBytes()));
  }

  /** Copies the first {@code count} warps of the order, to the warp {@code keptAt} of a buffer. */
  public Device.Launch keepWarps(
      Device.Buffer kept,
      int keptAt,
      Device.Buffer digests,
      int warpBytes,
      WarpOrder order,
      int count) {
    int warpWords = warpBytes / Integer.BYTES;
    return launch(
        "keep_warps",
        (long) count * warpWords,
        Argument.of(kept),
        Argument.of(digests),
        Argument.u32(keptAt * warpWords),
        Argument.u32(order.first()),
        Argument.u32(order.step()),
        Argument.u32(order.warps()),
        Argument.u32(warpWords));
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
    return launch(
        "move_digests",
        count,
        Argument.of(digests),
        Argument.u32(place),
        Argument.u32(layout.stride()),
        Argument.u32(layout.hashBytes()),
        Argument.of(own),
        Argument.u64(placement.firstAt()),
        Argument.u64(placement.stride()),
        Argument.u32(joining ? 1 : 0));
  }

  @Override
  public void close() {
    total.close();
    program.close();
  }

  /** Every kernel's last two arguments are the number of items in all, and for each thread. */
  private Device.Launch launch(String entry, long items, Argument... arguments) {
    int run = (int) Math.max(LEAST_RUN, Math.ceilDiv(items, MOST_THREADS));
    return program.launch(
        entry,
        Grid.line((int) Math.max(1, Math.ceilDiv(items, (long) run * GROUP_SIZE)), GROUP_SIZE),
        Stream.concat(Stream.of(arguments), Stream.of(Argument.u64(items), Argument.u32(run)))
            .toList());
  }
}
