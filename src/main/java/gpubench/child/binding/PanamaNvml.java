package gpubench.child.binding;

import static gpubench.child.binding.Library.OUT;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import gpubench.child.cuda.NvmlApi;
import gpubench.device.Handle;
import gpubench.results.health.DriverRecords;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.ToIntFunction;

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
    return lengthOfList(function, count -> nvml.status(function, device, count, NULL));
  }

  @Override
  public long nvmlDeviceGetTotalEccErrors(Handle device, int errorType, int counterType) {
    return nvml.output("nvmlDeviceGetTotalEccErrors", device, errorType, counterType, OUT);
  }

  @Override
  public int nvmlDeviceGetRetiredPages(Handle device, int cause) {
    String function = "nvmlDeviceGetRetiredPages";
    return lengthOfList(function, count -> nvml.status(function, device, cause, count, NULL));
  }

  @Override
  public DriverRecords.Repairs nvmlDeviceGetRemappedRows(Handle device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment correctable = arena.allocate(JAVA_INT);
      MemorySegment uncorrectable = arena.allocate(JAVA_INT);
      MemorySegment pending = arena.allocate(JAVA_INT);
      MemorySegment failed = arena.allocate(JAVA_INT);
      nvml.call("nvmlDeviceGetRemappedRows", device, correctable, uncorrectable, pending, failed);
      return new DriverRecords.Repairs(
          correctable.get(JAVA_INT, 0) + uncorrectable.get(JAVA_INT, 0),
          pending.get(JAVA_INT, 0) != 0,
          failed.get(JAVA_INT, 0) != 0);
    }
  }

  @Override
  public void nvmlShutdown() {
    nvml.call("nvmlShutdown");
  }

  /** Calls a function that lists things, with no room for the list, so that it only counts them. */
  private static int lengthOfList(String function, ToIntFunction<MemorySegment> call) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment count = arena.allocate(JAVA_INT);
      int status = call.applyAsInt(count);
      NvmlApi.Status.check(function, status == INSUFFICIENT_SIZE ? 0 : status);
      return count.get(JAVA_INT, 0);
    }
  }
}
