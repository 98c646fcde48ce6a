package gpubench.child.cuda;

import static gpubench.device.Installations.NVRTC_VARIABLE;

import gpubench.device.Installations;
import gpubench.system.OptionalParts;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the CUDA compilers on this machine. Each is loaded only when its stream reaches it, and as
 * one of the {@link OptionalParts}, so that another can replace one that crashes.
 */
record CompilerSearch(CudaBinding binding, Installations installations) {
  private static final List<String> NVRTC_FILES =
      List.of("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2");

  /**
   * Returns the NVRTC libraries that load, and tells {@code problems} about the others. One that
   * the user names comes first, and is an error if it does not load.
   */
  Stream<CudaCompiler> nvrtc(Consumer<String> problems) {
    List<String> libraries = new ArrayList<>(NVRTC_FILES);
    installations.libraryFolders().forEach(folder -> inFolder(folder).forEach(libraries::add));
    libraries.sort(Comparator.comparing(library -> !binding.prefersNvrtc(library)));
    // A bare name is only a guess, so it is no problem if it does not load.
    Stream<CudaCompiler> found =
        libraries.stream()
            .flatMap(name -> attempt(() -> load(name), name.contains("/") ? problems : _ -> {}));
    Stream<String> chosen = installations.variable(NVRTC_VARIABLE).stream();
    String origin = "the variable " + NVRTC_VARIABLE;
    return Stream.concat(chosen.map(value -> named(new Setting(origin, value))), found);
  }

  Stream<CudaCompiler> nvcc(Consumer<String> problems) {
    return installations.programFolders().stream()
        .map(folder -> folder.resolve("nvcc"))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .flatMap(
            path -> attempt(() -> OptionalParts.call(path, () -> Nvcc.working(path)), problems));
  }

  boolean isNamed() {
    return installations.variable(NVRTC_VARIABLE).isPresent();
  }

  /** Loads the NVRTC that the user names by its file or its folder. */
  CudaCompiler named(Setting setting) {
    String value = setting.text();
    try {
      return load(inFolder(Path.of(value)).findFirst().orElse(value));
    } catch (BenchException e) {
      throw new BadInputException(
          "%s names no NVRTC: %s. Set it to a libnvrtc.so file (conda-forge's cuda-nvrtc has one),"
              + " or unset it.",
          setting.origin(), e.getMessage());
    }
  }

  private CudaCompiler load(String library) {
    return OptionalParts.call(library, () -> new Nvrtc(binding.nvrtc(library)));
  }

  private static Stream<CudaCompiler> attempt(
      Supplier<CudaCompiler> loader, Consumer<String> problems) {
    try {
      return Stream.of(loader.get());
    } catch (BenchException unusable) {
      problems.accept(unusable.firstLine());
      return Stream.empty();
    }
  }

  private static Stream<String> inFolder(Path folder) {
    return NVRTC_FILES.stream().map(folder::resolve).filter(Files::exists).map(Path::toString);
  }
}
