package gpubench.device.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.CompileError;
import gpubench.device.Handle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One NVRTC library. */
record Nvrtc(NvrtcApi api) implements CudaCompiler {
  private static final CudaVersion LAST_WITHOUT_CACHE = CudaVersion.of(12, 8);

  @Override
  public String name() {
    return "NVRTC";
  }

  @Override
  public CudaVersion version() {
    return api.nvrtcVersion();
  }

  @Override
  public String path() {
    return api.path();
  }

  @Override
  public Optional<String> binding() {
    return Optional.of(api.binding());
  }

  @Override
  public List<Integer> architectures() {
    return api.nvrtcGetSupportedArchs();
  }

  @Override
  public List<String> flags(String target) {
    List<String> options = new ArrayList<>(List.of("--gpu-architecture=" + target));
    // A cache hit would pass for a fast compile. Versions with no cache refuse the option.
    if (version().isNewerThan(LAST_WITHOUT_CACHE)) {
      options.add("--no-cache");
    }
    return options;
  }

  @Override
  public byte[] compile(String title, String source, String target) {
    Handle program = api.nvrtcCreateProgram(source, "kernel.cu");
    try {
      if (api.nvrtcCompileProgram(program, flags(target)) != 0) {
        throw CompileError.of(title(), title, api.nvrtcGetProgramLog(program));
      }
      return CudaCompiler.isPtx(target)
          ? (api.nvrtcGetPTX(program) + "\0").getBytes(UTF_8)
          : api.nvrtcGetCUBIN(program);
    } finally {
      api.nvrtcDestroyProgram(program);
    }
  }
}
