package gpubench.child.cuda;

import gpubench.device.Handle;
import org.jspecify.annotations.Nullable;

/** NVIDIA's management library. A failure throws through {@link NvmlStatus}. */
public interface NvmlApi {
  /** The numbers that are read alike: {@code function(device, [selector,] &answer)}. */
  enum Gauge {
    CORE_MHZ("nvmlDeviceGetClockInfo", 1, 32),
    MEMORY_MHZ("nvmlDeviceGetClockInfo", 2, 32),
    HIGHEST_CORE_MHZ("nvmlDeviceGetMaxClockInfo", 1, 32),
    HIGHEST_MEMORY_MHZ("nvmlDeviceGetMaxClockInfo", 2, 32),
    CHIP_CELSIUS("nvmlDeviceGetTemperature", 0, 32),
    /** The share of the last second or less in which a kernel ran. It is the first of two words. */
    BUSY_PERCENT("nvmlDeviceGetUtilizationRates", null, 32),
    MILLIWATTS("nvmlDeviceGetPowerUsage", null, 32),
    LIMIT_MILLIWATTS("nvmlDeviceGetEnforcedPowerLimit", null, 32),
    DEFAULT_LIMIT_MILLIWATTS("nvmlDeviceGetPowerManagementDefaultLimit", null, 32),
    MILLIJOULES_SINCE_DRIVER_START("nvmlDeviceGetTotalEnergyConsumption", null, 64),
    CLOCK_REASONS("nvmlDeviceGetCurrentClocksEventReasons", null, 64),
    CLOCK_REASONS_BEFORE_DRIVER_535("nvmlDeviceGetCurrentClocksThrottleReasons", null, 64);

    public final String function;
    public final @Nullable Integer selector;
    public final int bits;

    Gauge(String function, @Nullable Integer selector, int bits) {
      this.function = function;
      this.selector = selector;
      this.bits = bits;
    }
  }

  void nvmlInit();

  String nvmlSystemGetDriverVersion();

  Handle nvmlDeviceGetHandleByPciBusId(String address);

  /** Whether the card is split into slices now. */
  boolean nvmlDeviceGetMigMode(Handle device);

  Handle nvmlDeviceGetHandleByUUID(String uuid);

  long read(Handle device, Gauge gauge);

  /** The bytes in use. */
  long nvmlDeviceGetMemoryInfo(Handle device);

  /** The number of processes. */
  int nvmlDeviceGetComputeRunningProcesses(Handle device);

  void nvmlShutdown();
}
