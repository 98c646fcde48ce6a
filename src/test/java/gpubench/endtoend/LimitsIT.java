package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bundle under the limits that a cluster's login node sets. */
class LimitsIT {
  @TempDir Path folder;

  @BeforeEach
  void makeABundleOfThisJava() throws IOException {
    Files.copy(Path.of("scripts/bundle-launcher.sh"), folder.resolve("gpubench"));
    Files.createSymbolicLink(folder.resolve("gpubench.jar"), Path.of(Cli.JAR));
    Files.createSymbolicLink(folder.resolve("runtime"), Path.of(System.getProperty("java.home")));
  }

  private Cli under(String ulimit) {
    return new Cli(
            folder, "bash", "-c", "ulimit " + ulimit + " && exec sh ./gpubench \"$@\"", "bash")
        .with("OCL_ICD_VENDORS", Needs.pocl().toString())
        .with("GPUBENCH_KERNEL_CACHE", "0")
        // PoCL starts a thread with a stack of its own for each core.
        .with("POCL_MAX_PTHREAD_COUNT", "2");
  }

  @Test
  void bothJvmsFitASmallAddressSpace() throws Exception {
    assertThat(under("-v " + (1 << 20)).run("pack list").expect(0).out()).contains("tiny-mh");
    assertThat(under("-v " + (3 << 20)).run("devices").expect(0).out()).contains("opencl 0: ");
  }

  @Test
  void aLimitThatNoJavaFitsIsNamedWithoutACrashReport() throws Exception {
    for (int mib = 100; mib <= 400; mib += 100) {
      assertThat(under("-v " + (mib << 10)).run("pack list").refusal())
          .contains(mib + " MiB of address space (ulimit -v)");
    }
    assertThat(Folders.list(folder, "hs_err*")).isEmpty();
  }

  @Test
  void aLimitOnFileSizeIsNamedRatherThanTheKernel() throws Exception {
    assertThat(under("-f 8").run("gate --lane opencl --device 0 --pack tiny-mh").expect(2).err())
        .contains("8 KiB in one file (ulimit -f)");
  }
}
