package gpubench.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A checksum of stored tables, taken on the device at its streaming speed. It shows whether a
 * kernel that shares them has written into them.
 */
public final class TableChecksum implements AutoCloseable {
  private static final int GROUP_SIZE = 64;
  private static final int WORDS_PER_THREAD = 1024;

  private final WatchedProgram program;
  private final Device.Buffer total;

  TableChecksum(OpenDevice openDevice) {
    program =
        WatchedProgram.helper(
            openDevice, "the kernel that sums tables", "serve/seal.c", GROUP_SIZE);
    total = openDevice.allocate("checksum", Integer.BYTES);
  }

  /** Says, each time that it is asked, whether the tables are as they are now. */
  public BooleanSupplier over(SetupRunner setup) {
    List<Device.Buffer> parts = setup.buffers().parts();
    int sealed = sum(parts);
    return () -> sum(parts) == sealed;
  }

  @Override
  public void close() {
    total.close();
    program.close();
  }

  private int sum(List<Device.Buffer> parts) {
    total.fill(0);
    for (Device.Buffer part : parts) {
      long words = part.bytes() / Integer.BYTES;
      program
          .launch(
              "sum_words",
              (int) Math.ceilDiv(words, GROUP_SIZE * WORDS_PER_THREAD),
              GROUP_SIZE,
              0,
              List.of(
                  Argument.of(total),
                  Argument.of(part),
                  Argument.u64(words),
                  Argument.u32(WORDS_PER_THREAD)))
          .awaitNanos();
    }
    return total.read(0, 1)[0];
  }
}
