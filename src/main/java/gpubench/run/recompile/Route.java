package gpubench.run.recompile;

import gpubench.device.Lane;

/** A way from source to loaded code. */
public enum Route {
  NVCC,
  NVRTC,
  /** NVRTC to PTX, which the driver compiles as it loads. */
  NVRTC_PTX,
  OPENCL;

  boolean usesNvrtc() {
    return this == NVRTC || this == NVRTC_PTX;
  }

  Lane.Name lane() {
    return this == OPENCL ? Lane.Name.OPENCL : Lane.Name.CUDA;
  }

  String target(String architecture) {
    return this == NVRTC_PTX ? architecture.replace("sm_", "compute_") : architecture;
  }
}
