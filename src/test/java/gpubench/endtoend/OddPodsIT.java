package gpubench.endtoend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import gpubench.testing.Fleets;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Libraries that hang or crash, and file systems that misbehave. */
class OddPodsIT {
  private static final String RUN =
      "run --quick --no-compile-times --tune none --no-ceiling --batches 1 --pack tiny-mh --pack2"
          + " none --sweep none --minutes 0.001";

  @TempDir Path folder;

  @Test
  void devicesNamesWhatHangsOrCrashesAndListsTheRest() throws Exception {
    library("libnvidia-ml.so.1", "int nvmlInit_v2(void) { for (;;) pause(); }");
    library("libOpenCL.so.1", "__attribute__((constructor)) static void start(void) { abort(); }");

    Cli.Result result =
        onACardWithOurLibraries().with("GPUBENCH_PATIENCE", "4").run("devices").expect(0);

    assertThat(result.out())
        .contains(
            "cuda 0: ",
            "NVML: missing: NVML hung for 4 s",
            "opencl: none: an OpenCL driver crashed");
  }

  @Test
  void aRunGoesOnWhenNvmlCrashesInTheMiddleOfIt() throws Exception {
    // The first reading is before the device opens, and the second begins the raw run.
    library(
        "libnvidia-ml.so.1",
        """
        int nvmlInit_v2(void) { return 0; }
        int nvmlShutdown(void) { return 0; }
        int nvmlDeviceGetHandleByUUID(const char *uuid, long *card) { *card = 8; return 0; }
        int nvmlDeviceGetPowerUsage(long card, int *milliwatts) { static int calls; if (++calls == 3) abort(); *milliwatts = 1; return 0; }
        """);

    Cli.Result result = onACardWithOurLibraries().run(RUN).expect(0);

    assertThat(result.err())
        .containsSubsequence(
            "OVERALL: PASS", "NVML crashed, so gpubench goes on without it", "raw: ");
    SavedRun run = SavedRun.in(folder);
    assertThat(run.json().get("warnings").toString()).contains("NVML crashed");
    assertThat(run.json().get("telemetry").has("skipped")).isTrue();
  }

  @Test
  void aBadCardIsNotTakenForABadKernel() throws Exception {
    TestPacks.example("two-stage", folder.resolve("pack"));
    String gate = "gate --pack pack --set dataset_mib=1";
    Cli badMemory = Cli.onCudaSim(folder, "--fail-launch", "1", "--launch-error", "214");
    assertThat(badMemory.run(gate + " --binding jni").expect(3).err())
        .contains("ECC_UNCORRECTABLE", "hardware fault")
        .doesNotContain("gone outside");

    // A card that falls off the bus gives the same code as a kernel's bad access.
    library(
        "libnvidia-ml.so.1",
        """
        int nvmlInit_v2(void) { return 0; }
        int nvmlShutdown(void) { return 0; }
        int nvmlDeviceGetHandleByPciBusId_v2(const char *address, long *card) { return 15; }
        """);
    assertThat(onACardWithOurLibraries("--fail-launch", "1").run(gate).expect(3).err())
        .contains("LAUNCH_FAILED", "fallen off the bus")
        .doesNotContain("gone outside");
  }

  @Test
  void anOpenClDriverThatDoesNotLoadIsNamedOnBothBindings() throws Exception {
    Path vendors = Files.createDirectory(folder.resolve("vendors"));
    Path driver = Files.createFile(folder.resolve("libempty.so"));
    Files.writeString(vendors.resolve("empty.icd"), driver + "\n");
    for (String binding : List.of("panama", "jni")) {
      assertThat(Cli.onOpenCl(folder, vendors).run("devices --binding", binding).expect(0).out())
          .contains("opencl: none: the driver " + driver + " does not load", "file too short")
          .doesNotContain("Install the card's OpenCL driver");
    }
  }

  @Test
  void nvmlMayTakeLongerThanUsualToFindACard() throws Exception {
    // It knows no PCI address, so the search goes by UUID, which may start the host's other cards.
    library(
        "libnvidia-ml.so.1",
        """
        int nvmlInit_v2(void) { return 0; }
        int nvmlShutdown(void) { return 0; }
        int nvmlDeviceGetHandleByUUID(const char *uuid, long *card) { sleep(6); *card = 8; return 0; }
        int nvmlDeviceGetTemperature(long card, int sensor, int *celsius) { *celsius = 61; return 0; }
        """);

    onACardWithOurLibraries().with("GPUBENCH_PATIENCE", "4").run(RUN).expect(0);

    assertThat(SavedRun.in(folder).number("/telemetry/before/celsius")).isEqualTo(61);
  }

  @Test
  void noLocksAHomeThatCannotBeWrittenAndAFolderThatIsAwayCostNoRow() throws Exception {
    Path noLocks =
        library(
            "nolocks.so",
            """
            #define WITHOUT_LOCKS(name) int name(int fd, int what, void *with) { \\
              return what == 6 || what == 7 ? (errno = ENOSYS, -1) : ((int (*)(int, int, ...))dlsym(RTLD_NEXT, #name))(fd, what, with); }
            WITHOUT_LOCKS(fcntl) WITHOUT_LOCKS(fcntl64)
            """);
    Path out = folder.resolve("out");
    Cli.Running running =
        Cli.onPocl(folder)
            .with("LD_PRELOAD", noLocks.toString())
            .with("HOME", "/proc/none")
            .with("XDG_CACHE_HOME", "")
            .start(RUN + " --out out");
    running.awaitSaved(out, "run.log", "run folder");
    Files.move(out, folder.resolve("away"));
    Fleets.await(
        running, () -> Files.readString(running.streams().resolve("err")).contains("inline: 0."));
    Files.move(folder.resolve("away"), out);

    assertThat(running.await().expect(0).err()).contains("The run goes on, and tries again");
    assertThat(SavedRun.in(out).folder().resolve("run.log")).content().contains("OVERALL: PASS");
    assertThat(out.resolve("results.md")).content().contains("96/96 PASS");
  }

  @Test
  void aTemporaryFolderThatAllowsNoProgramsIsNamed() throws Exception {
    Cli cli =
        Cli.onPocl(folder)
            .with("TMPDIR", folder.toString())
            .with("GPUBENCH_KERNEL_CACHE", "0")
            .under(
                "sh",
                "-c",
                "mkdir tmp && mount -t tmpfs -o noexec none tmp && TMPDIR=$PWD/tmp exec \"$@\"",
                "sh")
            .under(Needs.mountNamespace());

    assertThat(cli.run(RUN).expect(3).err()).contains("is mounted noexec", "Set TMPDIR");
  }

  @Test
  void aDriverThatOnlyTheImagesVariableNamedIsFound() throws Exception {
    String script =
        """
        mkdir -p local/nvidia/lib64
        for folder in $(echo "$LD_LIBRARY_PATH" | tr : ' '); do cp -n "$folder/libcuda.so.1" local/nvidia/lib64 2>/dev/null; done
        mount --bind local /usr/local && exec env -u LD_LIBRARY_PATH "$@"
        """;
    List<String> command = new ArrayList<>(List.of(Needs.mountNamespace()));
    command.addAll(List.of("sh", "-c", script, "sh", Cli.JAVA, "-jar", Cli.JAR));

    assertThat(
            Cli.onCudaSim(folder)
                .startedBy(command.toArray(String[]::new))
                .run("devices")
                .expect(0)
                .out())
        .contains("cuda 0: ", "/usr/local/nvidia/lib64/libcuda.so.1");
  }

  @Test
  void theLargestInputsFitASmallHeap() throws Exception {
    Map<String, byte[]> entries = new TreeMap<>(StoredRuns.entries("good/"));
    byte[] zeros = new byte[60 << 20];
    IntStream.range(0, 3).forEach(run -> entries.put(run + "/result.json", zeros));
    entries.put("many/result.json", ("[" + "{},".repeat(10_000_000) + "{}]").getBytes(UTF_8));
    StoredRuns.zip(folder.resolve("runs.zip"), entries);

    Cli.Result result =
        Cli.gpubench(folder)
            .startedBy(Cli.JAVA, "-Xmx256m", "-jar", Cli.JAR)
            .run("report runs.zip")
            .expect(0);

    assertThat(result.err())
        .contains(
            "left out: runs.zip:2/result.json is cut short", "far more than any run", "of 1 run");
    assertThat(folder.resolve("report.html"))
        .content()
        .contains("left out: runs.zip:2/result.json");
  }

  @Test
  void onAPodTheImagesCommandRunsOnceAndTheContainerStays() throws Exception {
    Path stubs = Files.createDirectory(folder.resolve("bin"));
    for (String program : List.of("ssh-keygen", "service")) {
      assertThat(
              Files.writeString(stubs.resolve(program), "#!/bin/sh\necho " + program + " $*\n")
                  .toFile()
                  .setExecutable(true))
          .isTrue();
    }
    Cli container =
        new Cli(folder, Path.of("scripts/container-start.sh").toAbsolutePath().toString())
            .with("HOME", folder.toString())
            .with("PATH", stubs + ":" + System.getenv("PATH"))
            .with("RUNPOD_POD_ID", "")
            .with("PUBLIC_KEY", "");
    assertThat(container.run("sh -c", "exit 7").status()).as("elsewhere it ends").isEqualTo(7);

    container.with("RUNPOD_POD_ID", "pod").with("PUBLIC_KEY", "ssh-ed25519 AAAA");
    for (int start = 0; start < 2; start++) {
      Cli.Running pod = container.start("sh -c", "echo ran >>runs");
      pod.awaitLine("gpubench: the results are in");
      pod.process().destroy();
      assertThat(pod.await().expect(143).out()).contains("service ssh start");
    }
    assertThat(folder.resolve("runs")).hasContent("ran");
    assertThat(folder.resolve(".ssh/authorized_keys")).hasContent("ssh-ed25519 AAAA");
  }

  private Cli onACardWithOurLibraries(String... simulatorOptions) {
    return Cli.onCudaSim(folder, simulatorOptions)
        .startedBy(
            "sh",
            "-c",
            "LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH exec \"$@\"",
            "sh",
            Cli.JAVA,
            "-jar",
            Cli.JAR);
  }

  private Path library(String name, String source) throws Exception {
    new Cli(folder, Needs.program("gcc").toString())
        .withInput(
            "#define _GNU_SOURCE\n"
                + "#include <dlfcn.h>\n"
                + "#include <errno.h>\n"
                + "#include <stdlib.h>\n"
                + "#include <unistd.h>\n"
                + source)
        .run("-w -shared -fPIC -x c - -o", name)
        .expect(0);
    return folder.resolve(name);
  }
}
