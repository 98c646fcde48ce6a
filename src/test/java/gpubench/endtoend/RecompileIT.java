package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.Packs;
import gpubench.pack.Programs;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** New programs through every compiler: {@code recompile} and {@code gate --programs}. */
class RecompileIT {
  private static final String RECOMPILE = "recompile --json --iter 1 ";

  @TempDir Path folder;

  @Test
  void withNoCardBothNvrtcsCompileAndOpenClAlsoHashes() throws Exception {
    Needs.program("nvcc");
    Path cache = Files.createDirectory(folder.resolve("users-cache"));
    JsonNode json =
        Cli.gpubench(folder)
            .with("OCL_ICD_VENDORS", Needs.pocl().toString())
            .with("CUDA_VISIBLE_DEVICES", "")
            .with("POCL_CACHE_DIR", cache.toString())
            .with("XDG_CACHE_HOME", cache.toString())
            .run(
                RECOMPILE + "tiny-mh --compiler nvcc,nvrtc,opencl --period 2m --nvrtc",
                Needs.nvrtc(12),
                "--nvrtc",
                Needs.nvrtc(13).getParent())
            .expect(0)
            .json();
    assertThat(
            json.get("timings")
                .valueStream()
                .map(
                    timing ->
                        timing.get("compiler").asText()
                            + (timing.get("compiler").asText().equals("nvrtc")
                                ? timing.get("version").asText()
                                : "")))
        .containsExactly("nvcc", "nvrtc12.8", "nvrtc13.0", "opencl");
    for (JsonNode timing : json.get("timings")) {
      boolean launched = timing.get("compiler").asText().equals("opencl");
      assertThat(timing.get("stages").fieldNames())
          .toIterable()
          .isEqualTo(
              List.of("generate", "compile", "load", "first_hash").subList(0, launched ? 4 : 2));
      assertThat(timing.has("not_launched")).isNotEqualTo(launched);
      assertThat(timing.has("registers")).isNotEqualTo(launched);
      assertThat(timing.at("/samples_ms/0").doubleValue())
          .isCloseTo(
              timing
                  .get("stages")
                  .valueStream()
                  .mapToDouble(stage -> stage.get("median_ms").doubleValue())
                  .sum(),
              within(1e-6));
      assertThat(timing.get("share_of_period").doubleValue())
          .isCloseTo(timing.get("median_ms").doubleValue() / 120_000, within(1e-12));
      assertThat(Stream.of("/first/total_ms", "/cached/median_ms", "/binary_bytes"))
          .allMatch(field -> timing.at(field).doubleValue() > 0);
    }
    assertThat(cache).isEmptyDirectory();
  }

  @Test
  void onACardCubinsAndPtxAreLoadedAndCheckedThroughBothBindings() throws Exception {
    JsonNode timings =
        Cli.onCudaSim(folder)
            .run(
                RECOMPILE
                    + "tiny-mh --cold-only --compiler nvrtc,nvrtc-ptx --binding both --cuda-arch"
                    + " native,sm_100")
            .expect(0)
            .json()
            .get("timings");
    assertThat(
            timings
                .valueStream()
                .map(
                    timing ->
                        timing.get("target").asText()
                            + " "
                            + timing.get("binding").asText()
                            + " "
                            + timing.get("stages").has("first_hash")))
        .containsExactly(
            "sm_90 panama true",
            "sm_90 jni true",
            "compute_90 panama true",
            "compute_90 jni true",
            "sm_100 panama false",
            "sm_100 jni false",
            "compute_100 panama false",
            "compute_100 jni false");
  }

  @ParameterizedTest
  @CsvSource({"echo out of luck >&2; exit 1,failed", "echo out of luck >&2; exec sleep 100,hung"})
  void aCompilerThatFailsOrHangsIsReportedWithItsLogAndCostsNoOther(String script, String status)
      throws Exception {
    Path nvcc =
        Files.writeString(
            folder.resolve("nvcc"),
            "#!/bin/sh\ncase $1 in -cubin) "
                + script
                + ";; esac\nexec "
                + Needs.program("nvcc")
                + " \"$@\"\n");
    assertThat(nvcc.toFile().setExecutable(true)).isTrue();
    JsonNode json =
        Cli.gpubench(folder)
            .with("PATH", folder + ":" + System.getenv("PATH"))
            .with("CUDA_VISIBLE_DEVICES", "")
            .run(
                RECOMPILE + "tiny-mh --cold-only --compiler nvcc,nvrtc-ptx --timeout 4 --nvrtc",
                Needs.nvrtc(13))
            .expect(3)
            .json();
    assertThat(json.get("timings").findValuesAsText("compiler")).containsExactly("nvrtc-ptx");
    assertThat(json.at("/not_timed/0/status").asText()).isEqualTo(status);
    assertThat(json.at("/not_timed/0/reason").asText()).contains("out of luck");
  }

  @Test
  void aWrongFirstHashIsNeverATime() throws Exception {
    TestPacks.edit(TestPacks.example("sha256d", folder), "sha256d.c", "0x428a2f98", "0x428a2f99");
    assertThat(Cli.onPocl(folder).run("recompile . --compiler opencl").expect(1).out())
        .containsPattern("\\| wrong +\\|")
        .contains("expected");
  }

  @Test
  void aProgramThatIsMiscompiledLeavesAPackThatShowsIt() throws Exception {
    // A constant that only the third program has stands in for a compiler's bug.
    Programs programs = new Programs(TestPacks.tiny());
    String constant =
        Pattern.compile("0x\\p{XDigit}{8}u")
            .matcher(
                ((BuiltInAlgorithm) programs.after(2).pack().algorithm().orElseThrow())
                    .generatedSource()
                    .get("program.h"))
            .results()
            .findFirst()
            .orElseThrow()
            .group();
    TestPacks.edit(
        TestPacks.copyOfTiny(folder.resolve("pack")),
        "steps.h",
        "R(s) + imm;",
        "R(s) + imm + (imm == " + constant + " ? 1u : 0u);");
    Cli.Result result = Cli.onPocl(folder).run("gate --pack pack --programs 4").expect(1);
    assertThat(
            result
                .out()
                .lines()
                .filter(line -> line.matches("(program|OVERALL).*"))
                .map(line -> line.replaceFirst("(PASS|FAIL).*", "$1")))
        .containsExactly(
            "program 2 (program_seed tiny+1): PASS",
            "program 3 (program_seed tiny+2): FAIL",
            "program 4 (program_seed tiny+3): PASS",
            "OVERALL: FAIL");
    assertThat(Folders.list(folder, "failed-*"))
        .containsExactly(folder.resolve("failed-program-3"));
    assertThat(Cli.onPocl(folder).run("gate --pack failed-program-3").expect(1).out())
        .contains("(standalone): FAIL");
    assertThat(Packs.inFolder(folder.resolve("failed-program-3")).vectors())
        .isEqualTo(programs.after(2).pack().vectors());
  }

  @Test
  void laterProgramsPassOnCudaButAPackWithNoGeneratorIsRefused() throws Exception {
    assertThat(
            Cli.onCudaSim(folder)
                .run("gate --json --pack tiny-mh --programs 2")
                .expect(0)
                .json()
                .at("/gate/passed")
                .asInt())
        .isEqualTo(192);
    assertThat(Cli.gpubench(folder).run("gate --pack ethash --programs 2").refusal())
        .contains("no program generator");
  }
}
