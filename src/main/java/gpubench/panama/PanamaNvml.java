package gpubench.panama;

import gpubench.device.cuda.NvmlApi;
import java.util.List;

/** libnvidia-ml.so.1. */
final class PanamaNvml implements NvmlApi {
  private static final int VERSION_BYTES = 80;

  private final Library nvml = Library.load("libnvidia-ml.so.1", Library::requireZero);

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
  public void nvmlShutdown() {
    nvml.call("nvmlShutdown");
  }
}
