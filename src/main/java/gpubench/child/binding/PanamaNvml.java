package gpubench.child.binding;

import static gpubench.child.binding.Library.OUT;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import gpubench.child.cuda.NvmlApi;
import gpubench.device.Handle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** libnvidia-ml.so.1. */
record PanamaNvml(Library nvml) implements NvmlApi {
  private static final int VERSION_BYTES = 80;
  private static final int INSUFFICIENT_SIZE = 7;

  @Override
  public void nvmlInit() {
    nvml.call("nvmlInit_v2");
  }

  @Override
  public String nvmlSystemGetDriverVersion() {
    return nvml.text("nvmlSystemGetDriverVersion", VERSION_BYTES, OUT, VERSION_BYTES);
  }

  @Override
  public Handle nvmlDeviceGetHandleByPciBusId(String address) {
    return nvml.handle("nvmlDeviceGetHandleByPciBusId_v2", address, OUT);
  }

  @Override
  public boolean nvmlDeviceGetMigMode(Handle device) {
    return nvml.output("nvmlDeviceGetMigMode", device, OUT, new long[1]) != 0;
  }

  @Override
  public Handle nvmlDeviceGetHandleByUUID(String uuid) {
    return nvml.handle("nvmlDeviceGetHandleByUUID", uuid, OUT);
  }

  @Override
  public long read(Handle device, Gauge gauge) {
    long answer =
        gauge.selector == null
            ? nvml.output(gauge.function, device, OUT)
            : nvml.output(gauge.function, device, gauge.selector, OUT);
    return gauge.bits == Integer.SIZE ? (int) answer : answer;
  }

  @Override
  public long nvmlDeviceGetMemoryInfo(Handle device) {
    // The answer is three 64-bit numbers: the total, the free and the used bytes.
    byte[] answer = nvml.bytes("nvmlDeviceGetMemoryInfo", 3 * Long.BYTES, device, OUT);
    return MemorySegment.ofArray(answer).getAtIndex(JAVA_LONG_UNALIGNED, 2);
  }

  @Override
  public int nvmlDeviceGetComputeRunningProcesses(Handle device) {
    String function = "nvmlDeviceGetComputeRunningProcesses_v3";
    try (Arena arena = Arena.ofConfined()) {
      // With no room for a list, the call only counts.
      MemorySegment count = arena.allocate(JAVA_INT);
      int status = nvml.status(function, device, count, NULL);
      NvmlApi.Status.check(function, status == INSUFFICIENT_SIZE ? 0 : status);
      return count.get(JAVA_INT, 0);
    }
  }

  @Override
  public void nvmlShutdown() {
    nvml.call("nvmlShutdown");
  }
}
