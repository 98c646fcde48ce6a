package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The CUDA lane against the simulated driver. No time or rate here means anything. */
class CudaIT {
  private static final String SHORT = "run --quick --minutes 0.001 --tune none --no-ceiling ";

  @TempDir Path folder;

  @Test
  void theWholeRunPassesWithNoRefusedCallAndNoLeak() throws Exception {
    Cli.Result result =
        Cli.onCudaSim(folder, "--leaks", "--memory-mib", "256", "--devices", "2")
            .withLongLaunches()
            .run(
                "--quick --minutes 0.06 --pack tiny-mh --sweep 1,8,512 --pack2",
                TestPacks.closedForm(folder.resolve("second")))
            .expect(0);
    assertThat(
            result
                .err()
                .lines()
                .filter(line -> line.startsWith("cuda-sim:") && !line.contains("cuMemAlloc")))
        .containsOnly("cuda-sim: end of leak report");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().subList(0, 2))
        .containsExactly("Simulated GPU (cuda-sim)", "580.0.0 / 12.8");
    assertThat(run.files())
        .contains("nvcc.txt", "nvrtc.txt", "sweep-8.txt")
        .doesNotContain("clbuild.txt", "sweep-512.txt");
    assertThat(
            Stream.of(
                    "/raw/mhash_per_s",
                    "/pack2/mhash_per_s",
                    "/inline/ratio",
                    "/ceiling/fraction",
                    "/ceiling/streaming_gb_per_s",
                    "/tuning/inline/candidates/0/mhash_per_s",
                    "/telemetry/joules_per_mhash",
                    "/provenance/binaries/tiny-mh honest/registers",
                    "/provenance/binaries/tiny-mh fill/bytes",
                    "/recompile/nvcc/median_ms",
                    "/recompile/nvrtc/median_ms")
                .map(run::number))
        .allMatch(figure -> figure > 0);
    assertThat(run.text("/sweep/2/skipped")).contains("does not fit", "is free");
    // NVML lists the two cards the other way round, and the idle one draws 70 W.
    assertThat(run.number("/telemetry/mean_watts")).isGreaterThan(100);
    assertThat(
            Stream.of(
                    "/telemetry/energy_from", "/telemetry/throttled", "/telemetry/other_processes")
                .map(run::text))
        .containsExactly("energy counter", "false", "0");
    // PoCL is installed too, but it is not the card.
    assertThat(run.text("/recompile/opencl/skipped")).contains("does not list the measured device");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--driver 12.0 --sm 75 --no-nvml", "--sm 120 --devices 2"})
  void oldAndNewCardsPassTheGate(String machine) throws Exception {
    String device = machine.contains("--devices") ? "1" : "0";
    JsonNode json =
        Cli.onCudaSim(folder, machine.split(" ", -1))
            .run("gate --json --pack tiny-mh --device " + device)
            .expect(0)
            .json();
    assertThat(machine).contains(json.at("/device/architecture").asText().replace("sm_", "--sm "));
    assertThat(json.at("/device/index").asText()).isEqualTo(device);
  }

  @Test
  void withNoDeviceNumberThePlugInCardIsMeasuredAndRecorded() throws Exception {
    Cli.onCudaSim(folder, "--devices", "2", "--integrated")
        .run(
            SHORT
                + "--pack tiny-mh --pack2 none --no-compile-times --sweep none --batches 1"
                + " --binding jni")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(Stream.of("/options/device", "/device/index").map(run::text))
        .containsExactly("1", "1");
    assertThat(run.json().get("device").has("integrated")).isFalse();
  }

  @Test
  void aStudyTimesTwoCompilersInTurnsThoughEachHasItsOwnProcess() throws Exception {
    JsonNode points =
        Cli.onCudaSim(folder)
            .run(
                "study tiny-mh --vary compiler=nvrtc,nvcc --minutes 0.001 --tune none --no-ceiling"
                    + " --batches 1 --json")
            .expect(0)
            .json()
            .get("points");

    assertThat(points)
        .map(point -> SavedRun.at(folder.resolve(point.get("folder").asText())).json())
        .map(
            run ->
                run.at("/provenance/binaries/tiny-mh honest/compiler")
                        .asText()
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst(" .*", "")
                    + " "
                    + run.has("relative"))
        .containsExactly("nvrtc false", "nvcc true");
    assertThat(points.at("/1/relative/ratio").asDouble()).isPositive();
  }

  @Test
  void aResumedStudyKeepsItsCardThoughAnotherIsNowTheDefault() throws Exception {
    Cli.onCudaSim(folder, "--devices", "2")
        .run("study tiny-mh --quick --minutes 0.001 --tune none --no-ceiling --batches 1")
        .expect(0);
    Path study = Folders.list(folder, "study-*").getFirst();
    assertThat(
            Cli.onCudaSim(folder, "--devices", "2", "--integrated")
                .run("study --resume", study)
                .expect(0)
                .err())
        .contains("device: cuda 0");
  }

  @Test
  void nvrtc13HashesLikeTheReferenceOnDeviceAndInline() throws Exception {
    Cli.gpubench(folder).run("pack new fresh --cache-mib 3 --dataset-mib 5").expect(0);
    String command =
        "hash --pack fresh --nonce 4294967290 --count 200 --header " + "5a".repeat(32) + " --on ";
    Cli cli = Cli.onCudaSim(folder).with("CUDA_SIM_NVRTC", Needs.nvrtc(13).getParent().toString());
    String expected = Cli.gpubench(folder).run(command + "reference").expect(0).out();
    assertThat(cli.run(command + "device").expect(0).out()).isEqualTo(expected);
    assertThat(cli.run(command + "inline").expect(0).out()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lanes_per_thread=4,LOAD_FLAVOUR=1,group_size=64,l2_fetch_bytes=32",
        "lanes_per_thread=2,LOAD_FLAVOUR=2,group_size=512"
      })
  void tuningCandidatesHashLikeTheReference(String variant) throws Exception {
    String command =
        "hash --pack tiny-mh --nonce 4294967000 --count 1500 --header "
            + "5a".repeat(32)
            + " --tune "
            + variant
            + " --tune-inline "
            + variant
            + " --on ";
    String expected = Cli.gpubench(folder).run(command + "reference").expect(0).out();
    assertThat(Cli.onCudaSim(folder).run(command + "device --binding jni").expect(0).out())
        .isEqualTo(expected);
    assertThat(Cli.onCudaSim(folder).run(command + "inline").expect(0).out()).isEqualTo(expected);
  }

  @Test
  void aGroupBeyondTheLaunchBoundsIsDroppedAndSmallBatchesAreNamed() throws Exception {
    Path pack = TestPacks.example("sha256d", folder.resolve("pack"));
    TestPacks.edit(pack, "sha256d.c", "__global__", "__global__ __launch_bounds__(128)");
    TestPacks.edit(
        pack, "pack.json", "\"group_size\": 128,", "\"group_size\": 128, \"max_batch\": 512,");
    assertThat(
            Cli.onCudaSim(folder)
                .run(
                    "run --minutes 0.001 --batches 1 --no-compile-times --tune-seconds 600 --pack"
                        + " pack --pack2 none")
                .expect(0)
                .err())
        .contains("part of the device was idle in: raw", "max_batch holds a launch to 512 nonces");
    assertThat(SavedRun.in(folder).json().at("/tuning/honest").findValuesAsText("dropped"))
        .singleElement()
        .asString()
        .contains("256");
  }

  @Test
  void aSweepAboveTheCacheGetsOneSizeInsideIt() throws Exception {
    Cli.onCudaSim(folder)
        .run(SHORT + "--pack tiny-mh --batches 1 --pack2 none --no-compile-times --sweep 51,52")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.number("/in_cache/dataset_mib")).isEqualTo(8);
    assertThat(run.number("/in_cache/checked_hashes")).isPositive();
    assertThat(run.files()).contains("in-cache.txt");
    assertThat(String.join("|", run.cells())).contains("51:", "52:").doesNotContain(" 8:", "|8:");
    assertThat(Files.readString(run.folder().resolve("report.html")))
        .contains("holds the sizes up to 8 MiB");
  }

  @Test
  void aSettingOfTheUsersOwnIsNamedRatherThanWorkedAround() throws Exception {
    assertThat(Cli.onCudaSim(folder).run("gate --cuda-arch sm_99").refusal())
        .contains("--cuda-arch", "sm_99");
    assertThat(Cli.onCudaSim(folder).with("CUDA_VISIBLE_DEVICES", "3").run("gate").refusal())
        .contains("CUDA_VISIBLE_DEVICES");
  }

  @Test
  void theFiguresComeOutAgainstTheCHost() throws Exception {
    Path pack = TestPacks.copyOfTiny(folder.resolve("pack"));
    ObjectNode manifest = (ObjectNode) Json.parse(Files.readString(pack.resolve("pack.json")));
    manifest.get("shapes").forEach(shape -> ((ObjectNode) shape).remove("tuning"));
    Files.writeString(pack.resolve("pack.json"), manifest.toString());
    assertThat(
            Cli.onCudaSim(folder)
                .startedBy(
                    Cli.JAVA, "-jar", Cli.JAR.replace("gpubench.jar", "gpubench-figures.jar"))
                .run("--pack pack --pairs 1 --hosts", Path.of("src/bench/c").toAbsolutePath())
                .expect(0)
                .out())
        .contains(
            "hash reads / probe: median", "jni: wall rate / C host's: median", "C: one launch");
  }

  @Test
  void anUnusableCardIsNeverReplacedByTheCpu() throws Exception {
    Needs.pocl();
    assertThat(
            Cli.onCudaSim(folder, "--init-error", "804", "--quiet")
                .run(SHORT + "--pack tiny-mh")
                .refusal())
        .contains("unusable", "(804)", "/libcuda.so.1", "cuda-compat");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aCubinForAnotherArchitectureIsRefusedWithTheFix() throws Exception {
    assertThat(
            Cli.onCudaSim(folder)
                .with("CUDA_ARCH", "sm_75")
                .run("gate --pack tiny-mh")
                .expect(2)
                .err())
        .contains("NO_BINARY_FOR_GPU", "--cuda-arch native");
  }

  @Test
  void anInlineKernelThatDoesNotCompileCostsOnlyTheRatio() throws Exception {
    Files.writeString(
        TestPacks.copyOfTiny(folder.resolve("pack")).resolve("recompute.h"), "not_a_type x;\n");
    assertThat(
            Cli.onCudaSim(folder, "--throttle", "--other-process")
                .run(SHORT + "--pack pack " + "--pack2 none --no-compile-times --sweep none")
                .expect(0)
                .err())
        .contains(
            "recompute.h(1)",
            "not_a_type",
            "the card was throttled (power cap, temperature)",
            "the card was shared",
            "the card was in use before the run began: it was 100% busy");
    assertThat(SavedRun.in(folder).cells().getFirst()).endsWith("(shared, throttled)");
    assertThat(SavedRun.in(folder).cells().subList(8, 10)).containsOnly("n/a");
  }

  @Test
  void aFailedCompileIsNeverATime() throws Exception {
    TestPacks.edit(
        TestPacks.copyOfTiny(folder.resolve("pack")),
        "hash.c",
        "// Writes",
        "#ifndef __CUDACC_RTC__\n#error only NVRTC\n#endif\n// Writes");
    Cli.onCudaSim(folder, "--nvml-unsupported", "--memory-mib", "262")
        .run(SHORT + "--pack pack " + "--pack2 none --batches 1 --sweep auto")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.json().get("sweep").findValuesAsText("dataset_mib"))
        .as("the automatic sweep ends at what fits")
        .containsExactly("4");
    assertThat(run.json().get("telemetry").fieldNames())
        .toIterable()
        .as("missing sensors are absent")
        .doesNotContain("mean_watts", "joules_per_mhash", "throttled");
    assertThat(run.text("/recompile/nvcc/skipped")).contains("only NVRTC");
    assertThat(run.cells().get(10)).isEqualTo("n/a");
  }

  @Test
  void allCardsRunSideBySideAndOneThatIsTakenStopsNoOther() throws Exception {
    Cli cli =
        Cli.onCudaSim(folder, "--devices", "4")
            .with("CUDA_VISIBLE_DEVICES", "3,0,1")
            .with("GPUBENCH_LOCK_DIR", folder.toString());
    JsonNode gates = cli.run("gate --json --pack tiny-mh --device all").expect(0).json();
    assertThat(gates.findValuesAsText("uuid")).hasSize(3).doesNotHaveDuplicates();
    Cli.Result result;
    try (FileChannel taken =
            FileChannel.open(
                folder.resolve("gpubench-" + gates.at("/1/device/uuid").asText() + ".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        FileLock _ = taken.lock()) {
      result =
          cli.run(
                  SHORT
                      + "--pack tiny-mh --batches 1 --pack2 none --sweep none --device all"
                      + " --binding jni --json --label",
                  "../a|b")
              .expect(2);
    }
    assertThat(result.json().findValuesAsText("status"))
        .containsExactly("complete", "failed", "complete");
    assertThat(result.json().findValuesAsText("label"))
        .containsExactly("../a|b-0", "../a|b-1", "../a|b-2");
    assertThat(result.json().at("/0/device/compiler/binding").asText()).isEqualTo("jni");
    assertThat(Folders.list(folder, "results-*"))
        .hasSize(2)
        .allSatisfy(run -> assertThat(result.json()).contains(SavedRun.at(run).json()));
    assertThat(Files.readString(folder.resolve("results.md")))
        .hasLineCount(4)
        .contains("| ../a\\|b-2: Simulated GPU (cuda-sim) #2 | 580.0.0 / 12.8 (jni) |");
    // Both cards are measured before either's compiles are timed, and those do not overlap.
    assertThat(
            result
                .err()
                .lines()
                .filter(line -> line.matches(".*\\] (inline: \\d|compile with nv).*"))
                .map(line -> line.contains("inline") ? "measured" : line.substring(0, 8)))
        .containsExactly("measured", "measured", "[cuda 0]", "[cuda 0]", "[cuda 2]", "[cuda 2]");
  }
}
