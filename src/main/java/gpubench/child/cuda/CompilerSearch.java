package gpubench.child.cuda;

import gpubench.device.Installations;
import gpubench.system.OptionalParts;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the CUDA compilers on this machine. Each is loaded only when its stream reaches it. */
record CompilerSearch(CudaBinding binding, Installations installations) {

  private static final List<String> NVRTC_FILES =
      List.of("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2");

  /** The one that the user names comes first, and must load. */
  Stream<CudaCompiler> nvrtc(Consumer<String> problems) {
    Stream<String> searched =
        Stream.concat(
            NVRTC_FILES.stream(),
            installations.libraryFolders().stream().flatMap(CompilerSearch::inFolder));
    return Stream.concat(
        installations.variable(Installations.NVRTC_VARIABLE).stream()
            .map(
                value -> named(new Setting("the variable " + Installations.NVRTC_VARIABLE, value))),
        searched
            .sorted(Comparator.comparing(library -> !binding.prefersNvrtc(library)))
            // Trying a bare name is only a search, and finding nothing is no news.
            .flatMap(
                library ->
                    attempt(() -> load(library), library.contains("/") ? problems : _ -> {})));
  }

  Stream<CudaCompiler> nvcc(Consumer<String> problems) {
    return installations.programFolders().stream()
        .map(folder -> folder.resolve("nvcc"))
        .filter(Files::isExecutable)
        .flatMap(
            program ->
                attempt(() -> tried(program.toString(), new Nvcc(program)::working), problems));
  }

  boolean isNamed() {
    return installations.variable(Installations.NVRTC_VARIABLE).isPresent();
  }

  /** Takes the library or its folder. */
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
    return tried(library, () -> new Nvrtc(binding.nvrtc(library)));
  }

  /** Makes the first calls under watch, so that another compiler can take a broken one's place. */
  private static CudaCompiler tried(String name, Supplier<CudaCompiler> loader) {
    return OptionalParts.call(
        name,
        () -> {
          CudaCompiler compiler = loader.get();
          compiler.version();
          compiler.architectures();
          return compiler;
        });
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
