package gpubench.binding.panama;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.device.DriverException;
import gpubench.device.Handle;
import gpubench.device.cuda.CudaVersion;
import gpubench.device.cuda.NvrtcApi;
import gpubench.system.Folders;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** One libnvrtc. */
final class PanamaNvrtc implements NvrtcApi {
  private final Library nvrtc;

  PanamaNvrtc(String library) {
    nvrtc = Library.load(library, DriverException::requireZero);
    // NVRTC opens its builtins by bare name, which fails in a folder off the loader's path.
    Folders.list(
            Path.of(path()).toAbsolutePath().resolveSibling(""),
            "libnvrtc-builtins.so." + nvrtcVersion())
        .forEach(file -> Library.load(file.toString(), DriverException::requireZero));
  }

  @Override
  public String path() {
    return nvrtc.pathOf("nvrtcGetSupportedArchs");
  }

  @Override
  public String binding() {
    return PanamaBinding.NAME;
  }

  @Override
  public CudaVersion nvrtcVersion() {
    int[] version = nvrtc.words("nvrtcVersion", 2, out -> List.of(out, out.asSlice(Integer.BYTES)));
    return CudaVersion.of(version[0], version[1]);
  }

  @Override
  public List<Integer> nvrtcGetSupportedArchs() {
    int count = (int) nvrtc.output("nvrtcGetNumSupportedArchs", List::of);
    return IntStream.of(nvrtc.words("nvrtcGetSupportedArchs", count, List::of)).boxed().toList();
  }

  @Override
  public Handle nvrtcCreateProgram(String source, String name) {
    return new Address(
        Library.scratch(
            arena ->
                nvrtc.output(
                    "nvrtcCreateProgram",
                    out ->
                        List.of(
                            out,
                            arena.allocateFrom(source),
                            arena.allocateFrom(name),
                            0,
                            NULL,
                            NULL))));
  }

  @Override
  public int nvrtcCompileProgram(Handle program, List<String> options) {
    return Library.scratch(
        arena -> {
          long[] pointers =
              options.stream().mapToLong(option -> arena.allocateFrom(option).address()).toArray();
          return nvrtc.status(
              "nvrtcCompileProgram",
              program,
              pointers.length,
              arena.allocateFrom(JAVA_LONG, pointers));
        });
  }

  @Override
  public String nvrtcGetProgramLog(Handle program) {
    long size = nvrtc.output("nvrtcGetProgramLogSize", out -> List.of(program, out));
    return nvrtc.text("nvrtcGetProgramLog", size, out -> List.of(program, out));
  }

  @Override
  public byte[] nvrtcGetCUBIN(Handle program) {
    long size = nvrtc.output("nvrtcGetCUBINSize", out -> List.of(program, out));
    return nvrtc.bytes("nvrtcGetCUBIN", size, out -> List.of(program, out));
  }

  @Override
  public String nvrtcGetPTX(Handle program) {
    long size = nvrtc.output("nvrtcGetPTXSize", out -> List.of(program, out));
    return nvrtc.text("nvrtcGetPTX", size, out -> List.of(program, out));
  }

  @Override
  public void nvrtcDestroyProgram(Handle program) {
    try (Arena arena = Arena.ofConfined()) {
      nvrtc.call("nvrtcDestroyProgram", arena.allocateFrom(JAVA_LONG, Address.of(program)));
    }
  }
}
