package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.CompileErrors;
import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.Handle;
import gpubench.device.Source;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import gpubench.system.error.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** One NVRTC library. */
record Nvrtc(
    NvrtcApi api, String path, CudaVersion version, List<Integer> architectures, boolean mayCache)
    implements CudaCompiler {
  private static final CudaVersion LAST_WITHOUT_CACHE = CudaVersion.of(12, 8);
  private static final Pattern HOST_CODE = Pattern.compile("open source file|host function");
  private static final String HOST_CODE_FIX =
      "\nNVRTC takes neither host headers nor host code. For those, give a custom pack"
          + " \"compiler\": \"nvcc\".";

  // The error codes for which the source is not to blame.
  private static final Map<Integer, String> OWN_FAULTS =
      Map.of(
          1,
          "it ran out of memory on the host. Free some.",
          7,
          "its libnvrtc-builtins library does not load. Put the one of the same version beside"
              + " libnvrtc, or install NVRTC again.",
          11,
          "it had an internal error. Set GPUBENCH_NVRTC to another version.");

  Nvrtc(NvrtcApi api) {
    this(api, api.path(), api.nvrtcVersion(), api.nvrtcGetSupportedArchs(), false);
  }

  @Override
  public CudaCompiler caching() {
    return new Nvrtc(api, path, version, architectures, true);
  }

  @Override
  public String name() {
    return "NVRTC";
  }

  @Override
  public String binding() {
    return api.binding();
  }

  @Override
  public List<String> flags(Source source, String target) {
    List<String> options = new ArrayList<>(List.of("--gpu-architecture=" + target));
    // A hit in NVRTC's cache of compiled code would pass for a fast compile. Older versions have no
    // such cache, and refuse the option.
    if (!mayCache && version.isNewerThan(LAST_WITHOUT_CACHE)) {
      options.add("--no-cache");
    }
    options.addAll(source.options());
    return options;
  }

  @Override
  public Output compileWithLog(Source source, String target) {
    if (source.needsNvcc()) {
      throw new UnavailableException(source.title() + " is for nvcc alone");
    }
    return source.withFilesOnDisk(onDisk -> compile(source, target, onDisk));
  }

  private Output compile(Source source, String target, Source.OnDisk onDisk) {
    List<String> options = new ArrayList<>(flags(source, target));
    onDisk.includeFolders().forEach(folder -> options.add("--include-path=" + folder));
    Handle program = api.nvrtcCreateProgram(onDisk.text(), "kernel.cu");
    try {
      int status = api.nvrtcCompileProgram(program, options);
      if (status != 0) {
        throw failure(source, status, api.nvrtcGetProgramLog(program).strip());
      }
      return new Output(
          CudaCard.isPtx(target)
              ? (api.nvrtcGetPTX(program) + "\0").getBytes(UTF_8)
              : api.nvrtcGetCUBIN(program),
          api.nvrtcGetProgramLog(program));
    } finally {
      api.nvrtcDestroyProgram(program);
    }
  }

  private BenchException failure(Source source, int status, String log) {
    String ownFault = OWN_FAULTS.get(status);
    if (ownFault != null) {
      String message =
          "%s cannot compile %s: %s\n%s".formatted(title(), source.title(), ownFault, log);
      return new CompileException(message.strip());
    }
    return CompileErrors.of(
        title(), source.title(), HOST_CODE.matcher(log).find() ? log + HOST_CODE_FIX : log);
  }
}
