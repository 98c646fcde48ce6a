package gpubench.device.cuda;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Chooses an NVRTC whose cubins suit both the driver and the card. */
final class NvrtcFinder {
  private static final String VARIABLE = "GPUBENCH_NVRTC";
  private static final List<String> FILE_NAMES =
      List.of("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2");
  private static final String FIX =
      "Install one (conda-forge's cuda-nvrtc, or pip's nvidia-cuda-nvrtc-cu12) and set "
          + VARIABLE
          + " to its libnvrtc.so file.";

  private final CudaBinding binding;
  private final Map<String, String> environment;

  NvrtcFinder(CudaBinding binding, Map<String, String> environment) {
    this.binding = binding;
    this.environment = environment;
  }

  Nvrtc any() {
    return first(_ -> Optional.empty());
  }

  Nvrtc suiting(int driverVersion, String architecture) {
    int number = Integer.parseInt(architecture.replaceAll("\\D", ""));
    return first(
        api -> {
          if (api.nvrtcVersion() / 1000 > driverVersion / 1000) {
            return Optional.of("is too new for a driver of CUDA " + Nvrtc.dotted(driverVersion));
          }
          return api.nvrtcGetSupportedArchs().contains(number)
              ? Optional.empty()
              : Optional.of("cannot compile for " + architecture);
        });
  }

  private Nvrtc first(Function<NvrtcApi, Optional<String>> objection) {
    String named = environment.getOrDefault(VARIABLE, "");
    List<String> refused = new ArrayList<>();
    for (String library : named.isEmpty() ? searched() : namedBy(named)) {
      try {
        Nvrtc nvrtc = new Nvrtc(library, binding.nvrtc(library));
        Optional<String> reason = objection.apply(nvrtc.api());
        if (reason.isEmpty()) {
          return nvrtc;
        }
        refused.add(library + " is version " + nvrtc.version() + " and " + reason.get());
      } catch (BenchException notLoaded) {
        // Trying a bare name is only a search, and finding nothing is no news.
        if (!named.isEmpty() || library.contains("/")) {
          refused.add(notLoaded.getMessage());
        }
      }
    }
    String cause =
        refused.isEmpty()
            ? "none is on the loader's path or in a CUDA toolkit"
            : String.join("; ", refused);
    throw Failure.UNAVAILABLE.error(
        "no usable NVRTC" + (named.isEmpty() ? "" : " in " + VARIABLE) + ": " + cause + ". " + FIX);
  }

  private static List<String> namedBy(String value) {
    List<String> inside = inFolder(Path.of(value)).toList();
    return inside.isEmpty() ? List.of(value) : inside;
  }

  private List<String> searched() {
    Stream<String> inToolkits =
        toolkits(environment).stream()
            .flatMap(toolkit -> Stream.of("lib64", "lib").map(toolkit::resolve))
            .flatMap(NvrtcFinder::inFolder);
    return Stream.concat(FILE_NAMES.stream(), inToolkits).toList();
  }

  private static Stream<String> inFolder(Path folder) {
    return FILE_NAMES.stream().map(folder::resolve).filter(Files::exists).map(Path::toString);
  }

  /** Folders that may hold a CUDA toolkit, the user's choice first. */
  static List<Path> toolkits(Map<String, String> environment) {
    Stream<Path> named =
        Stream.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")
            .map(name -> environment.getOrDefault(name, ""))
            .filter(value -> !value.isEmpty())
            .map(Path::of);
    return Stream.concat(named, Folders.list(Path.of("/usr/local"), "cuda*").stream()).toList();
  }
}
