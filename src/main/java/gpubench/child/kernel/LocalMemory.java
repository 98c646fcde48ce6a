package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.DeviceInfo;
import gpubench.device.Grid;
import java.util.List;

/**
 * A kernel that lacks a barrier reads what an earlier kernel left in local memory. On a CPU device
 * such a word, used as an index, would crash the process, whereas a zero gives a wrong hash that
 * the gate can name.
 */
public final class LocalMemory {
  // Enough for every worker thread to get some, even on a busy host.
  private static final int GROUPS_PER_CORE = 8192;

  private LocalMemory() {}

  public static void clear(OpenDevice openDevice) {
    DeviceInfo device = openDevice.device().info();
    if (device.kind() == DeviceInfo.Kind.CPU) {
      try (WatchedProgram program =
          WatchedProgram.helper(
              openDevice, "the kernel that clears local memory", "custom/clear-local.c", 1)) {
        program
            .launch(
                "clear_local",
                Grid.line(GROUPS_PER_CORE * device.computeUnits(), 1),
                List.of(Argument.u32(0)))
            .awaitNanos();
      }
    }
  }
}
