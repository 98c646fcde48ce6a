package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Machines as pods really are: no Java, compilers in odd places or none, and any locale. */
class PodIT {
  private static final String GATE = "gate --json --pack tiny-mh";

  @TempDir Path folder;

  @Test
  void theBundleIsReproducibleAndRunsEveryStepByItself() throws Exception {
    Cli make =
        new Cli(folder, Path.of("scripts/make-bundle.sh").toAbsolutePath().toString())
            .with("JAVA_HOME", System.getProperty("java.home"));
    make.run("first.tar.gz").expect(0);
    make.under("sh", "-c", "umask 077; exec \"$@\"", "sh")
        .with("TZ", "Asia/Tokyo")
        .run("second.tar.gz")
        .expect(0);
    assertThat(Files.mismatch(folder.resolve("first.tar.gz"), folder.resolve("second.tar.gz")))
        .isEqualTo(-1);
    assertThat(Files.size(folder.resolve("first.tar.gz"))).isLessThan(40 << 20);

    // The shell names the folder, since this JVM's locale may be unable to.
    Cli pod =
        new Cli(
                folder,
                "sh",
                "-ec",
                """
                home=$(printf 'my p\\303\\266d'); mkdir "$home"; tar -xzf first.tar.gz -C "$home"
                trap 'rm -r "$home"' EXIT
                (cd "$home/gpubench" && sha256sum --quiet --strict -c SHA256SUMS)
                ln -s "$home/gpubench/gpubench" link
                env -i PATH=/usr/bin:/bin JAVA_HOME=/absent JAVA_TOOL_OPTIONS=-Xabsent OCL_ICD_VENDORS="$0" ./link "$@"
                """,
                Needs.pocl().toString())
            .onDevice("0");
    pod.run(
            "--quick --tune none --minutes 0.001 --batches 1 --pack tiny-mh --pack2 none --sweep 2"
                + " --binding jni")
        .expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.cells().get(1)).endsWith(" / opencl (jni)");
    assertThat(run.files())
        .contains("gate.txt", "raw.txt", "sweep-2.txt", "inline.txt", "clbuild.txt");
  }

  @Test
  void aCardNewerThanNvrtcRunsPtxAndIsMarked() throws Exception {
    Cli.Result result = Cli.onCudaSim(folder, "--sm", "121").run(GATE + " --binding jni").expect(0);
    assertThat(result.json().at("/device/compiler/output").asText()).isEqualTo("ptx");
    assertThat(result.err()).contains("PTX for compute_120", "JIT");
  }

  @Test
  void withoutAnNvrtcForTheCardNvccCompiles() throws Exception {
    Cli.Result result =
        Cli.onCudaSim(folder)
            .startedBy(
                "sh",
                "-c",
                """
                unset GPUBENCH_NVRTC; export HOME=$PWD LD_LIBRARY_PATH=${LD_LIBRARY_PATH%%:*}; exec "$@"
                """,
                "sh",
                Cli.JAVA,
                "-jar",
                Cli.JAR)
            .run(GATE)
            .expect(0);
    assertThat(result.json().at("/device/compiler/name").asText()).isEqualTo("nvcc");
    assertThat(result.err()).contains("compiles the kernels, since there is no usable NVRTC");
  }

  @Test
  void withNoCompilerForTheDriverTheFixIsGivenAndTheCpuIsNotMeasured() throws Exception {
    assertThat(withNvrtc13(Cli.onCudaSim(folder, "--driver", "12.8")).run("run").refusal())
        .contains(
            "version 13.0, too new for a driver of CUDA 12.8",
            "pip install nvidia-cuda-nvrtc-cu12");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void withOnlyNvrtc13TheJniBindingCompilesThroughPanamaAndRecordsThat() throws Exception {
    JsonNode device =
        withNvrtc13(Cli.onCudaSim(folder))
            .run(GATE + " --binding jni")
            .expect(0)
            .json()
            .get("device");
    assertThat(
            Stream.of("/binding", "/compiler/version", "/compiler/binding")
                .map(field -> device.at(field).asText()))
        .containsExactly("jni", "13.0", "panama");
  }

  @Test
  void aNativeLibraryThatDoesNotLoadIsOneLine() throws Exception {
    Files.createFile(folder.resolve("libstdc++.so.6"));
    assertThat(
            Cli.onCudaSim(folder)
                .with("LD_LIBRARY_PATH", folder.toString())
                .startedBy(Cli.JAVA, "-jar", Cli.JAR)
                .run("gate --binding jni")
                .refusal())
        .contains("JCuda's native library does not load", "libstdc++.so.6: file too short");
  }

  @Test
  void nvidiasOpenClIsUsedWithoutItsVendorFile() throws Exception {
    Path vendors = Files.createDirectory(folder.resolve("vendors"));
    Files.writeString(vendors.resolve("other.icd"), Files.readString(Needs.pocl()));
    // Oclgrind stands in for NVIDIA's library.
    Files.createSymbolicLink(folder.resolve("libnvidia-opencl.so.1"), Needs.oclgrind());
    assertThat(
            Cli.onOpenCl(folder, vendors)
                .with("LD_LIBRARY_PATH", folder.toString())
                .run("devices")
                .expect(0)
                .out())
        .contains("(CPU)", "Oclgrind", "through a private vendor file");
    assertThat(Folders.list(vendors, "*")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"C,ANSI_X3.4-1968", "de_DE,UTF-8", "pl_PL,ISO-8859-2", "tr_TR,UTF-8"})
  void aPackWithAccentsInItsPathsHashesAlikeInEveryLocaleThatHasThem(
      String language, String encoding) throws Exception {
    String locale = language.equals("C") ? "C" : language + "." + encoding;
    if (!language.equals("C")) {
      new Cli(folder, "localedef")
          .run(
              "-f " + encoding + " -i",
              Needs.localeSources().resolve(language),
              folder.resolve(locale))
          .expect(0);
    }
    // 0.5 would read as 0 to a compiler that had taken on the locale's decimal comma.
    Path pack =
        TestPacks.edit(
            TestPacks.copyOfTiny(folder.resolve("pack")),
            "hash.c",
            "pass < 8",
            "pass < (int)(16 * 0.5f)");
    TestPacks.edit(
        TestPacks.edit(pack, "pack.json", "memory-hard", "MEMORY-HARD"),
        "pack.json",
        "fill.c",
        "klucż.h");
    String hash = "hash --nonce 0XFF --count 2 --header " + "Ab".repeat(32);
    String java = language.equals("C") ? Needs.olderJava().toString() : Cli.JAVA;
    Cli cli =
        Cli.onPocl(folder)
            .startedBy(
                "sh",
                "-ec",
                """
                name=$(printf 'za\\305\\274 \\304\\261'); mv pack/fill.c "pack/$(printf 'kluc\\305\\274.h')"; mkdir "$name"; mv pack "$name/$name"
                trap 'cd ..; rm -r "$name"' EXIT; cd "$name"; locale charmap; "$@" --pack "$name" --shape local
                """,
                "sh",
                java,
                "-jar",
                Cli.JAR)
            .with("LOCPATH", folder.toString())
            .with("LC_ALL", locale)
            .with("JAVA_HOME", System.getProperty("java.home"));
    if (language.equals("C")) {
      assertThat(cli.run(hash).expect(2).err()).hasLineCount(1).contains("set LC_ALL=C.UTF-8");
      return;
    }
    assertThat(cli.run(hash).expect(0).out())
        .isEqualTo(
            encoding
                + "\n"
                + Cli.gpubench(folder)
                    .run(hash + " --pack tiny-mh --on reference")
                    .expect(0)
                    .out());
  }

  private static Cli withNvrtc13(Cli cli) {
    return cli.with("CUDA_SIM_NVRTC", Needs.nvrtc(13).getParent().toString());
  }
}
