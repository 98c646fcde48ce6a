package gpubench.child.cuda;

import gpubench.device.Handle;

/** NVIDIA's management library, one method for each C call. A comment gives the result's unit. */
public interface NvmlApi {
  void nvmlInit();

  String nvmlSystemGetDriverVersion();

  Handle nvmlDeviceGetHandleByPciBusId(String address);

  /** Whether the card is split into slices now. */
  boolean nvmlDeviceGetMigMode(Handle device);

  Handle nvmlDeviceGetHandleByUUID(String uuid);

  /** Megahertz. */
  int nvmlDeviceGetClockInfo(Handle device, int clock);

  /** Megahertz. */
  int nvmlDeviceGetMaxClockInfo(Handle device, int clock);

  /** The percentage of the last second or less in which a kernel ran. */
  int nvmlDeviceGetUtilizationRates(Handle device);

  /** Milliwatts. */
  int nvmlDeviceGetPowerManagementDefaultLimit(Handle device);

  /** Degrees Celsius on the chip. */
  int nvmlDeviceGetTemperature(Handle device);

  /** Milliwatts. */
  int nvmlDeviceGetPowerUsage(Handle device);

  /** Milliwatts. */
  int nvmlDeviceGetEnforcedPowerLimit(Handle device);

  /** Millijoules since the driver was loaded. */
  long nvmlDeviceGetTotalEnergyConsumption(Handle device);

  long nvmlDeviceGetCurrentClocksEventReasons(Handle device);

  /** Drivers before 535 know the previous function only by this name. */
  long nvmlDeviceGetCurrentClocksThrottleReasons(Handle device);

  /** The bytes in use. */
  long nvmlDeviceGetMemoryInfo(Handle device);

  /** The number of processes. */
  int nvmlDeviceGetComputeRunningProcesses(Handle device);

  void nvmlShutdown();
}
