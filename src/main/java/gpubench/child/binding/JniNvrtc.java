package gpubench.child.binding;

import static gpubench.child.binding.JniBinding.Wrapped.unwrap;
import static gpubench.device.DriverException.requireZero;

import gpubench.child.binding.JniBinding.Wrapped;
import gpubench.child.cuda.NvrtcApi;
import gpubench.device.CudaVersion;
import gpubench.device.Handle;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** NVRTC 12 through JCuda. */
record JniNvrtc(String path, String binding) implements NvrtcApi {

  @Override
  public CudaVersion nvrtcVersion() {
    int[] major = new int[1];
    int[] minor = new int[1];
    requireZero("nvrtcVersion", JNvrtc.nvrtcVersion(major, minor));
    return CudaVersion.of(major[0], minor[0]);
  }

  @Override
  public List<Integer> nvrtcGetSupportedArchs() {
    int[] count = new int[1];
    requireZero("nvrtcGetNumSupportedArchs", JNvrtc.nvrtcGetNumSupportedArchs(count));
    int[] architectures = new int[count[0]];
    requireZero("nvrtcGetSupportedArchs", JNvrtc.nvrtcGetSupportedArchs(architectures));
    return IntStream.of(architectures).boxed().toList();
  }

  @Override
  public Handle nvrtcCreateProgram(String source, String name) {
    nvrtcProgram program = new nvrtcProgram();
    requireZero(
        "nvrtcCreateProgram", JNvrtc.nvrtcCreateProgram(program, source, name, 0, null, null));
    return new Wrapped(program);
  }

  @Override
  public int nvrtcCompileProgram(Handle program, List<String> options) {
    return JNvrtc.nvrtcCompileProgram(
        unwrap(program), options.size(), options.toArray(String[]::new));
  }

  @Override
  public String nvrtcGetProgramLog(Handle program) {
    String[] log = {""};
    requireZero("nvrtcGetProgramLog", JNvrtc.nvrtcGetProgramLog(unwrap(program), log));
    return log[0];
  }

  @Override
  public byte[] nvrtcGetCUBIN(Handle program) {
    long[] size = new long[1];
    requireZero("nvrtcGetCUBINSize", JNvrtc.nvrtcGetCUBINSize(unwrap(program), size));
    byte[] cubin = new byte[Math.toIntExact(size[0])];
    requireZero("nvrtcGetCUBIN", JNvrtc.nvrtcGetCUBIN(unwrap(program), cubin));
    return cubin;
  }

  @Override
  public String nvrtcGetPTX(Handle program) {
    String[] ptx = {""};
    requireZero("nvrtcGetPTX", JNvrtc.nvrtcGetPTX(unwrap(program), ptx));
    return ptx[0];
  }

  @Override
  public void nvrtcDestroyProgram(Handle program) {
    requireZero("nvrtcDestroyProgram", JNvrtc.nvrtcDestroyProgram(unwrap(program)));
  }
}
