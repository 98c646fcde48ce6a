package gpubench.panama;

import gpubench.device.DriverException;
import gpubench.device.Handle;
import gpubench.device.cuda.NvmlApi;
import java.util.List;

/** libnvidia-ml.so.1. */
final class PanamaNvml implements NvmlApi {
  private static final int VERSION_BYTES = 80;

  private final Library nvml;

  PanamaNvml(String library) {
    nvml = Library.load(library, DriverException::requireZero);
  }

  @Override
  public void nvmlInit() {
    nvml.call("nvmlInit_v2");
  }

  @Override
  public String nvmlSystemGetDriverVersion() {
    return nvml.text(
        "nvmlSystemGetDriverVersion", VERSION_BYTES, out -> List.of(out, VERSION_BYTES));
  }

  @Override
  public Handle nvmlDeviceGetHandleByPciBusId(String address) {
    return new Address(
        Library.scratch(
            arena ->
                nvml.output(
                    "nvmlDeviceGetHandleByPciBusId_v2",
                    out -> List.of(arena.allocateFrom(address), out))));
  }

  @Override
  public boolean nvmlDeviceGetMigMode(Handle device) {
    return nvml.words(
                "nvmlDeviceGetMigMode", 2, out -> List.of(device, out, out.asSlice(Integer.BYTES)))[
            0]
        != 0;
  }

  @Override
  public void nvmlShutdown() {
    nvml.call("nvmlShutdown");
  }
}
