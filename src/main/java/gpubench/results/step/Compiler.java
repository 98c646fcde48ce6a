package gpubench.results.step;

/** The compilers that a run times. */
public enum Compiler {
  NVCC,
  NVRTC,
  OPENCL
}
