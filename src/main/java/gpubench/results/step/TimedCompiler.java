package gpubench.results.step;

/** The compilers that a run times. */
public enum TimedCompiler {
  NVCC,
  NVRTC,
  OPENCL
}
