package gpubench.device;

import gpubench.system.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Knows where GPU software is installed on pods and workstations: in toolkits, conda environments
 * and pip packages. Each list of folders starts with those that the user's variables name.
 */
public record Installations(Map<String, String> environment, Path root) {
  /** Names the NVRTC library that the user wants, or its folder. */
  public static final String NVRTC_VARIABLE = "GPUBENCH_NVRTC";

  private static final String CONDA_ROOTS = "{*conda*,.conda,*forge*,*mamba*}";
  private static final String VIRTUAL_ENVIRONMENTS = "{*venv*,.venv,env}";

  public static Installations ofThisMachine() {
    return new Installations(System.getenv(), Path.of("/"));
  }

  /** An empty variable counts as unset. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }

  /** Returns the folders that may hold a program such as nvcc. */
  public List<Path> programFolders() {
    return concat(named("PATH"), below(concat(toolkits(), condaPrefixes()), "bin"))
        .distinct()
        .toList();
  }

  /** Returns the folders that may hold a library, other than the system loader's own. */
  public List<Path> libraryFolders() {
    return concat(
            below(concat(toolkits(), condaPrefixes()), "lib64", "lib"),
            below(pythonPackages(), "nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"))
        .filter(Files::isDirectory)
        .distinct()
        .toList();
  }

  /** Returns the folders in which container runtimes, WSL and NixOS have put NVIDIA's driver. */
  public List<Path> driverFolders() {
    return below(
            Stream.of(root),
            "usr/local/nvidia/lib64",
            "usr/local/nvidia/lib",
            "home/kubernetes/bin/nvidia/lib64",
            ".singularity.d/libs",
            "usr/lib/wsl/lib",
            "run/opengl-driver/lib")
        .filter(folder -> Files.exists(folder.resolve("libcuda.so.1")))
        .toList();
  }

  /** Returns where drivers keep their compiled kernels, if the user has such a place. */
  public Optional<Path> cacheFolder() {
    return variable("XDG_CACHE_HOME")
        .map(Path::of)
        .or(() -> variable("HOME").map(home -> Path.of(home, ".cache")));
  }

  private Stream<Path> toolkits() {
    return concat(
        named("CUDA_HOME", "CUDA_PATH", "ROCM_PATH"),
        matching(root.resolve("usr/local"), "cuda*"),
        matching(root.resolve("opt"), "{cuda,rocm}*"));
  }

  // A login over SSH often lacks the variables that the image sets, so the usual places count too.
  private Stream<Path> condaPrefixes() {
    Stream<Path> installed =
        concat(named("MAMBA_ROOT_PREFIX"), homes().flatMap(home -> matching(home, CONDA_ROOTS)));
    return concat(
        named("CONDA_PREFIX"),
        installed.flatMap(base -> concat(Stream.of(base), matching(base.resolve("envs"), "*"))));
  }

  private Stream<Path> pythonPackages() {
    Stream<Path> prefixes =
        concat(
            named("VIRTUAL_ENV"),
            named("PATH").flatMap(bin -> Stream.ofNullable(bin.getParent())),
            condaPrefixes(),
            homes()
                .flatMap(home -> matching(home, VIRTUAL_ENVIRONMENTS))
                .flatMap(venv -> concat(Stream.of(venv), matching(venv, "*"))),
            below(named("HOME"), ".local"),
            named("HOME").flatMap(home -> matching(home.resolve(".pyenv/versions"), "*")),
            below(Stream.of(root), "usr/local", "usr"));
    return concat(
        named("PYTHONPATH"),
        below(prefixes, "lib", "lib64")
            .flatMap(lib -> matching(lib, "python3*"))
            .flatMap(python -> matching(python, "{site,dist}-packages")));
  }

  private Stream<Path> homes() {
    return concat(named("HOME"), below(Stream.of(root), "opt", "workspace"), Stream.of(root));
  }

  private Stream<Path> named(String... variables) {
    return Stream.of(variables)
        .flatMap(name -> variable(name).stream())
        .flatMap(Pattern.compile(":")::splitAsStream)
        .filter(entry -> !entry.isEmpty())
        .map(Path::of);
  }

  private static Stream<Path> matching(Path folder, String glob) {
    return Folders.list(folder, glob).stream();
  }

  private static Stream<Path> below(Stream<Path> folders, String... names) {
    return folders.flatMap(folder -> Stream.of(names).map(folder::resolve));
  }

  @SafeVarargs
  @SuppressWarnings("varargs")
  private static Stream<Path> concat(Stream<Path>... parts) {
    return Stream.of(parts).flatMap(part -> part);
  }
}
