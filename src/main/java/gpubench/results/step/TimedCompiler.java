package gpubench.results.step;

import gpubench.results.Tag;

/** The compilers that a run times. */
public enum TimedCompiler {
  NVCC(Tag.NVCC_MS),
  NVRTC(Tag.NVRTC_MS),
  OPENCL(Tag.OPENCL_MS);

  final Tag tag;

  TimedCompiler(Tag tag) {
    this.tag = tag;
  }
}
