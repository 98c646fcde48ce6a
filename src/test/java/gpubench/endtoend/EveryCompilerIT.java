package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.binding.PanamaBinding;
import gpubench.child.cuda.NvrtcApi;
import gpubench.device.CudaVersion;
import gpubench.device.Feature;
import gpubench.device.Handle;
import gpubench.device.Source;
import gpubench.pack.Families;
import gpubench.pack.Family;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.EveryKernel;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every kernel compiles under each OpenCL C version that gpubench may choose, and on NVRTC 11.8.
 */
class EveryCompilerIT {
  private static final List<String> LANGUAGES = List.of("CL1.2", "CL2.0", "CL3.0");
  private static final List<Pack> PACKS = new ArrayList<>();

  @TempDir static Path packFolders;
  @TempDir Path folder;

  @BeforeAll
  static void writePacks() throws IOException {
    PACKS.addAll(EveryKernel.writeBuiltIn(packFolders));
    PACKS.addAll(EveryKernel.writeCustom(packFolders));
  }

  @Test
  void everyFamilyIsAmongThePacks() throws IOException {
    Set<String> covered = new HashSet<>();
    for (Pack pack : PACKS) {
      Path manifest = packFolders.resolve(pack.name()).resolve("pack.json");
      covered.add(Json.parse(Files.readString(manifest)).get("family").asText());
    }
    assertThat(Families.all()).map(Family::name).hasSameElementsAs(covered);
  }

  @ParameterizedTest
  @CsvSource({
    "OPENCL, spir64",
    "OPENCL_SUB_GROUP_SHUFFLE, spir64",
    "OPENCL_CPU, x86_64-linux-gnu -mavx512f",
    "OPENCL_NVIDIA, nvptx64-nvidia-nvcl",
    "OPENCL_AMD, amdgcn-amd-amdhsa -nogpulib -mcpu=gfx90a"
  })
  void everyKernelIsValidInEachOpenClVersion(Feature feature, String target) throws Exception {
    List<Path> files = new ArrayList<>();
    List<String> includes = new ArrayList<>();
    for (Map.Entry<String, Source> each : EveryKernel.sources(PACKS, feature).entrySet()) {
      files.add(write(each.getKey(), each.getValue(), includes));
    }
    for (String language : LANGUAGES) {
      Cli.Result clang = checkSyntax(language, target + String.join("", includes), files);
      assertThat(clang.err()).as("the errors under %s", language).isEmpty();
      clang.expect(0);
    }
  }

  /** So an editor can follow every name, whichever file is open. */
  @ParameterizedTest
  @CsvSource({"OPENCL, -cpu., spir64", "OPENCL_CPU, -gpu., x86_64-linux-gnu"})
  void everyFileIncludesWhatItUses(Feature feature, String otherShapes, String target)
      throws Exception {
    for (Pack pack : PACKS) {
      Path own = packFolders.resolve(pack.name());
      if (Files.exists(own.resolve("threads.h"))) {
        // The partial kernel's settings suit every file, whereas it refuses some of the others'.
        Shape shape = pack.shapeFor(List.of(feature), null).tunedAs(Role.PARTIAL);
        Files.writeString(folder.resolve("shape.h"), shape.prelude());
        List<Path> files = new ArrayList<>(Folders.list(own, "*.[ch]"));
        files.removeIf(file -> file.getFileName().toString().contains(otherShapes));
        assertThat(files).hasSizeGreaterThan(8);
        assertThat(checkSyntax("CL1.2", target + " -x cl -include shape.h", files).err()).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"CL1.2, false", "CL2.0, true", "CL3.0, true"})
  void aGenericPointerAsAnArrayArgumentWouldBeFound(String language, boolean refused)
      throws Exception {
    Pack tiny = TestPacks.tiny();
    String text =
        tiny.source(
                Role.PARTIAL,
                tiny.shapeFor(List.of(Feature.OPENCL_CPU), null).tunedAs(Role.PARTIAL))
            .text();
    Path file = Files.writeString(folder.resolve("generic.cl"), text.replace(" __private\n", "\n"));
    String errors = checkSyntax(language, "x86_64-linux-gnu", List.of(file)).err();
    assertThat(errors.contains("changes address space of pointer")).as(errors).isEqualTo(refused);
  }

  @Test
  void everyKernelCompilesWithNvrtc118() {
    NvrtcApi nvrtc = new PanamaBinding().nvrtc(Needs.nvrtc(11).toString());
    assertThat(nvrtc.nvrtcVersion()).isEqualTo(CudaVersion.of(11, 8));
    assertThat(
            EveryKernel.sources(PACKS, Feature.CUDA).entrySet().parallelStream()
                .map(
                    each ->
                        each.getValue()
                            .withFilesOnDisk(onDisk -> nvrtcErrors(nvrtc, each.getKey(), onDisk))))
        .containsOnly("");
  }

  private static String nvrtcErrors(NvrtcApi nvrtc, String name, Source.OnDisk source) {
    List<String> options = new ArrayList<>(List.of("--gpu-architecture=sm_86"));
    source.includeFolders().forEach(path -> options.add("--include-path=" + path));
    Handle program = nvrtc.nvrtcCreateProgram(source.text(), "kernel.cu");
    try {
      return nvrtc.nvrtcCompileProgram(program, options) == 0
          ? ""
          : name + ": " + nvrtc.nvrtcGetProgramLog(program);
    } finally {
      nvrtc.nvrtcDestroyProgram(program);
    }
  }

  /** Writes a source and its files, and adds its include options to the list. */
  private Path write(String name, Source source, List<String> includes) throws IOException {
    Path root = Files.createDirectory(folder.resolve(name.replaceAll("\\W", "-")));
    for (Map.Entry<String, String> file : source.files().entrySet()) {
      Files.createDirectories(root.resolve(file.getKey()).getParent());
      Files.writeString(root.resolve(file.getKey()), file.getValue());
    }
    source.includeFolders().forEach(path -> includes.add(" -I" + root.resolve(path)));
    return Files.writeString(
        root.resolve("program.cl"), source.text().replace("<pack>", root.toString()));
  }

  /** OpenCL C 3.0 leaves the generic address space optional, so this turns it on. */
  private Cli.Result checkSyntax(String language, String target, List<Path> files)
      throws Exception {
    // Under OpenCL C 1.2 the kernels use Intel's shuffles, which only Intel's driver declares.
    Files.writeString(
        folder.resolve("intel.h"),
        """
        uint intel_sub_group_shuffle(uint word, uint thread);
        uint intel_sub_group_shuffle_xor(uint word, uint mask);
        """);
    return new Cli(folder, Needs.clang().toString())
        .run(
            "-fsyntax-only -w -include intel.h -Xclang -cl-ext=+all -cl-std="
                + language
                + " -target "
                + target,
            files.toArray());
  }
}
