package gpubench.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * Finds the tools that tests need. A missing tool skips the test, and scripts/test.sh lists it at
 * the end. With {@code CI=true} the test fails instead.
 */
public final class Needs {
  static final Path USERS_CACHE =
      Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
          .filter(value -> !value.isEmpty())
          .map(Path::of)
          .orElse(Path.of(System.getenv("HOME"), ".cache"));
  private static final Path TOOLS = USERS_CACHE.resolve("gpubench");

  private Needs() {}

  public static Path pocl() {
    return file("PoCL (apt: pocl-opencl-icd)", Path.of("/etc/OpenCL/vendors/pocl.icd"));
  }

  public static Path poclWithSubGroups() {
    return file(
        "PoCL 7 (conda-forge: pocl-cpu)", TOOLS.resolve("pocl7/etc/OpenCL/vendors/pocl.icd"));
  }

  /** Intel makes it for x86-64 alone, so on other machines even CI does without it. */
  public static Path intelOpenCl() {
    String what = "Intel's OpenCL runtime for CPUs (conda-forge: intel-opencl-rt, for x86-64)";
    if (!System.getProperty("os.arch").equals("amd64")) {
      skip(what);
    }
    return file(what, TOOLS.resolve("intel-opencl/etc/OpenCL/vendors/intel-ocl-cpu.icd"));
  }

  public static Path clang() {
    return program("clang-15", "clang-16", "clang-17", "clang-18", "clang-19", "clang");
  }

  public static Path oclgrind() {
    return file("Oclgrind (apt: oclgrind)", Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so"));
  }

  public static Path nvrtc(int major) {
    if (major == 11) {
      // Version 11.8 still has the file name of 11.2.
      return file(
          "NVRTC 11.8 (conda-forge: cudatoolkit)", TOOLS.resolve("nvrtc11/lib/libnvrtc.so.11.2"));
    }
    return file(
        "NVRTC " + major + " (conda-forge: cuda-nvrtc)",
        TOOLS.resolve("nvrtc" + major + "/lib/libnvrtc.so." + major));
  }

  public static Path cuobjdump() {
    return file(
        "NVIDIA's disassembler (conda-forge: cuda-cuobjdump, cuda-nvdisasm)",
        TOOLS.resolve("sass/bin/cuobjdump"));
  }

  public static Path driverStubs(int major) {
    return file(
        "the CUDA " + major + " stubs (conda-forge: cuda-driver-dev, cuda-nvml-dev)",
        TOOLS.resolve("stubs" + major + "/targets/x86_64-linux/lib/stubs"));
  }

  /** Finds a server's program in /usr/sbin, which is not on an ordinary user's PATH. */
  public static Path daemon(String name, String debianPackage) {
    return file(name + " (apt: " + debianPackage + ")", Path.of("/usr/sbin", name));
  }

  public static Path localeSources() {
    return file("locale sources (apt: locales)", Path.of("/usr/share/i18n/locales"));
  }

  /** Returns a command that runs its arguments in a private mount namespace. */
  public static String[] mountNamespace() throws IOException, InterruptedException {
    String[] unshare = {program("unshare").toString(), "--map-root-user", "--mount"};
    int status = new Cli(Path.of("."), unshare).run("mount -t tmpfs none /mnt").status();
    if (status != 0) {
      missing("permission to make a mount namespace");
    }
    return unshare;
  }

  /** Published test values that are not this project's to hold, so even CI may lack them. */
  public static JsonNode publicVectors(String family) throws IOException {
    return sharedVectors(family + "-public.json");
  }

  public static JsonNode sharedVectors(String name) throws IOException {
    Path file = Path.of("../shared/vectors", name);
    if (!Files.exists(file)) {
      skip(file.toString());
    }
    return Json.parse(Files.readString(file));
  }

  public static Path cudaSim() {
    program("nvcc");
    program("python3");
    return Path.of("src/test/cuda-sim/run").toAbsolutePath();
  }

  /** Returns the first of the programs that is on PATH. */
  public static Path program(String... names) {
    Stream<Path> candidates =
        Stream.of(names)
            .flatMap(
                name ->
                    Pattern.compile(":")
                        .splitAsStream(System.getenv("PATH"))
                        .map(folder -> Path.of(folder, name)));
    return found(names[0] + " on PATH", candidates.filter(Files::isExecutable).findFirst());
  }

  public static Path olderJava() {
    Stream<Path> older =
        Folders.list(Path.of("/usr/lib/jvm"), "java-{8,11,17,21}-*").stream()
            .map(home -> home.resolve("bin/java"));
    return found(
        "a Java older than 25 (apt: default-jre-headless)",
        older.filter(Files::isExecutable).findFirst());
  }

  private static Path file(String what, Path path) {
    return found(what, Optional.of(path).filter(Files::exists));
  }

  private static Path found(String what, Optional<Path> path) {
    if (path.isEmpty()) {
      missing(what);
    }
    return path.orElseThrow();
  }

  private static void missing(String what) {
    assertThat(System.getenv("CI"))
        .as("CI may skip nothing, but lacks " + what)
        .isNotEqualTo("true");
    skip(what);
  }

  private static void skip(String what) {
    System.out.println("Skipped for lack of " + what);
    try {
      Files.writeString(
          Path.of("target/skipped-tests.txt"),
          what + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Assumptions.abort("needs " + what);
  }
}
