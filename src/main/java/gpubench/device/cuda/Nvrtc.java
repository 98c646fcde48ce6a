package gpubench.device.cuda;

import gpubench.device.CompileError;
import gpubench.device.Handle;
import java.util.ArrayList;
import java.util.List;

/** One NVRTC library. */
record Nvrtc(String library, NvrtcApi api) implements CubinCompiler {
  private static final int FIRST_VERSION_WITH_CACHE = 12090;

  static String dotted(int version) {
    return version / 1000 + "." + version % 1000 / 10;
  }

  @Override
  public String version() {
    return dotted(api.nvrtcVersion());
  }

  @Override
  public byte[] compile(String title, String source, String architecture) {
    List<String> options = new ArrayList<>(List.of("--gpu-architecture=" + architecture));
    // A cache hit would pass for a fast compile. Older versions have no cache and refuse the
    // option.
    if (api.nvrtcVersion() >= FIRST_VERSION_WITH_CACHE) {
      options.add("--no-cache");
    }
    Handle program = api.nvrtcCreateProgram(source, "kernel.cu");
    try {
      if (api.nvrtcCompileProgram(program, options) != 0) {
        throw CompileError.of("NVRTC " + version(), title, api.nvrtcGetProgramLog(program));
      }
      return api.nvrtcGetCUBIN(program);
    } finally {
      api.nvrtcDestroyProgram(program);
    }
  }
}
