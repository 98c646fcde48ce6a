package gpubench.device;

/** A compiler for a pack's kernels, as {@code study --vary compiler} names it. */
public enum CompilerName {
  NVRTC(Lane.Name.CUDA),
  NVCC(Lane.Name.CUDA),
  /** The compiler inside the card's OpenCL driver. */
  OPENCL(Lane.Name.OPENCL);

  public final Lane.Name lane;

  CompilerName(Lane.Name lane) {
    this.lane = lane;
  }
}
