package gpubench.binding.panama;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.device.DriverException;
import gpubench.device.Handle;
import gpubench.device.cuda.NvmlApi;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** libnvidia-ml.so.1. */
final class PanamaNvml implements NvmlApi {
  private static final int VERSION_BYTES = 80;
  private static final int TEMPERATURE_GPU = 0;
  private static final int INSUFFICIENT_SIZE = 7;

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
  public Handle nvmlDeviceGetHandleByUUID(String uuid) {
    return new Address(
        Library.scratch(
            arena ->
                nvml.output(
                    "nvmlDeviceGetHandleByUUID", out -> List.of(arena.allocateFrom(uuid), out))));
  }

  @Override
  public int nvmlDeviceGetClockInfo(Handle device, int clock) {
    return (int) nvml.output("nvmlDeviceGetClockInfo", out -> List.of(device, clock, out));
  }

  @Override
  public int nvmlDeviceGetTemperature(Handle device) {
    return (int)
        nvml.output("nvmlDeviceGetTemperature", out -> List.of(device, TEMPERATURE_GPU, out));
  }

  @Override
  public int nvmlDeviceGetPowerUsage(Handle device) {
    return (int) query("nvmlDeviceGetPowerUsage", device);
  }

  @Override
  public int nvmlDeviceGetEnforcedPowerLimit(Handle device) {
    return (int) query("nvmlDeviceGetEnforcedPowerLimit", device);
  }

  @Override
  public long nvmlDeviceGetTotalEnergyConsumption(Handle device) {
    return query("nvmlDeviceGetTotalEnergyConsumption", device);
  }

  @Override
  public long nvmlDeviceGetCurrentClocksEventReasons(Handle device) {
    return query("nvmlDeviceGetCurrentClocksEventReasons", device);
  }

  @Override
  public long nvmlDeviceGetCurrentClocksThrottleReasons(Handle device) {
    return query("nvmlDeviceGetCurrentClocksThrottleReasons", device);
  }

  @Override
  public long nvmlDeviceGetMemoryInfo(Handle device) {
    return Library.scratch(
        arena -> {
          MemorySegment totalFreeUsed = arena.allocate(JAVA_LONG, 3);
          nvml.call("nvmlDeviceGetMemoryInfo", device, totalFreeUsed);
          return totalFreeUsed.getAtIndex(JAVA_LONG, 2);
        });
  }

  @Override
  public int nvmlDeviceGetComputeRunningProcesses(Handle device) {
    String function = "nvmlDeviceGetComputeRunningProcesses_v3";
    return Library.scratch(
        arena -> {
          // With no room for a list, the call only counts.
          MemorySegment count = arena.allocate(JAVA_INT);
          int status = nvml.status(function, device, count, NULL);
          DriverException.requireZero(function, status == INSUFFICIENT_SIZE ? 0 : status);
          return count.get(JAVA_INT, 0);
        });
  }

  @Override
  public void nvmlShutdown() {
    nvml.call("nvmlShutdown");
  }

  private long query(String function, Handle device) {
    return nvml.output(function, out -> List.of(device, out));
  }
}
