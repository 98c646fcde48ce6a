package gpubench.child.binding;

import static gpubench.child.binding.Library.OUT;
import static java.lang.foreign.MemorySegment.NULL;

import gpubench.child.cuda.NvrtcApi;
import gpubench.device.CudaVersion;
import gpubench.device.Handle;
import java.util.List;
import java.util.stream.IntStream;

/** One libnvrtc. */
record PanamaNvrtc(Library nvrtc, String binding) implements NvrtcApi {

  @Override
  public String path() {
    return nvrtc.pathOf("nvrtcGetSupportedArchs");
  }

  @Override
  public CudaVersion nvrtcVersion() {
    int major = (int) nvrtc.output("nvrtcVersion", OUT, new long[1]);
    return CudaVersion.of(major, (int) nvrtc.output("nvrtcVersion", new long[1], OUT));
  }

  @Override
  public List<Integer> nvrtcGetSupportedArchs() {
    long bytes = Integer.BYTES * nvrtc.output("nvrtcGetNumSupportedArchs", OUT);
    return IntStream.of(nvrtc.words("nvrtcGetSupportedArchs", bytes, OUT)).boxed().toList();
  }

  @Override
  public Handle nvrtcCreateProgram(String source, String name) {
    return nvrtc.handle("nvrtcCreateProgram", OUT, source, name, 0, NULL, NULL);
  }

  @Override
  public int nvrtcCompileProgram(Handle program, List<String> options) {
    return nvrtc.status("nvrtcCompileProgram", program, options.size(), options);
  }

  @Override
  public String nvrtcGetProgramLog(Handle program) {
    long size = nvrtc.output("nvrtcGetProgramLogSize", program, OUT);
    return nvrtc.text("nvrtcGetProgramLog", size, program, OUT);
  }

  @Override
  public byte[] nvrtcGetCUBIN(Handle program) {
    long size = nvrtc.output("nvrtcGetCUBINSize", program, OUT);
    return nvrtc.bytes("nvrtcGetCUBIN", size, program, OUT);
  }

  @Override
  public String nvrtcGetPTX(Handle program) {
    long size = nvrtc.output("nvrtcGetPTXSize", program, OUT);
    return nvrtc.text("nvrtcGetPTX", size, program, OUT);
  }

  @Override
  public void nvrtcDestroyProgram(Handle program) {
    nvrtc.call("nvrtcDestroyProgram", List.of(program));
  }
}
