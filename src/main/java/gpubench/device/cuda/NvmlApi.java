package gpubench.device.cuda;

import gpubench.device.Handle;

/** The management library, one method for each C call. */
public interface NvmlApi {
  void nvmlInit();

  String nvmlSystemGetDriverVersion();

  Handle nvmlDeviceGetHandleByPciBusId(String address);

  /** Whether the card is split into slices now. */
  boolean nvmlDeviceGetMigMode(Handle device);

  void nvmlShutdown();
}
