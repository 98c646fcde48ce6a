package gpubench.device.cuda;

/** The management library, one method for each C call. */
public interface NvmlApi {
  void nvmlInit();

  String nvmlSystemGetDriverVersion();

  void nvmlShutdown();
}
