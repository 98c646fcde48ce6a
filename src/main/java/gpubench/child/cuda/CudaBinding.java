package gpubench.child.cuda;

/** Loads NVIDIA's libraries. Each method throws {@code UnavailableException} if it cannot. */
public interface CudaBinding {
  String name();

  CudaApi driver();

  NvmlApi nvml();

  /** Takes a path, or a file name for the system's loader to find. */
  NvrtcApi nvrtc(String library);

  /** Whether the binding can call this NVRTC itself, judging by the library's file name. */
  default boolean prefersNvrtc(String library) {
    return true;
  }
}
