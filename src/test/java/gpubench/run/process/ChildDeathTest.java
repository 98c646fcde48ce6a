package gpubench.run.process;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.CardFault;
import gpubench.system.Awaited;
import gpubench.system.error.BenchException;
import gpubench.system.error.Limits;
import gpubench.testing.FakeRoot;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChildDeathTest {
  private static final String SUSPECT = "The kernel walk ran last.";

  @TempDir Path root;

  private BenchException error(int status, Awaited awaited, String lastLine) {
    return new ChildDeath(status, false, List.of(lastLine))
        .error(awaited, SUSPECT, new Limits(root));
  }

  @ParameterizedTest
  @CsvSource({
    "139, LAUNCH, '', true, " + SUSPECT,
    "134, LAUNCH, Memory access fault by GPU node-1. Reason: Page not present, true, " + SUSPECT,
    "134, LAUNCH, Memory access fault by GPU node-1. Reason: DRAM ECC failure, false, hardware",
    "134, LAUNCH, HW Exception by GPU node-1 reason :ECC, false, hardware",
    "134, FIRST_LAUNCH, LLVM ERROR: out of memory, false, too little memory",
    "139, COMPILER, '', false, another compiler",
    "137, LAUNCH, '', false, lack of host memory",
    "152, LAUNCH, '', false, processor time",
    "138, LAUNCH, '', false, signal 10",
    "1, DRIVER, Could not find libjava.so, false, Could not find libjava.so"
  })
  void onlyAKernelsOwnCrashIsLaidToTheKernel(
      int status, Awaited awaited, String lastLine, boolean kernel, String words) {
    BenchException error = error(status, awaited, lastLine);
    assertThat(error).hasMessageContaining(words);
    assertThat(error instanceof CardFault).isEqualTo(lastLine.contains("ECC"));
    assertThat(error.getMessage().contains(SUSPECT)).isEqualTo(kernel);
  }

  @Test
  void theLimitBehindADeathIsNamed() {
    FakeRoot.write(root, "sys/fs/cgroup/memory.max", String.valueOf(512 << 20));
    assertThat(error(137, Awaited.LAUNCH, "")).hasMessageContaining("may use 512 MiB");
    FakeRoot.ulimit(root, "cpu time", 600);
    assertThat(error(137, Awaited.LAUNCH, "")).hasMessageContaining("600 s of processor time");
    FakeRoot.ulimit(root, "address space", 1 << 30);
    assertThat(error(134, Awaited.FIRST_LAUNCH, "std::bad_alloc"))
        .hasMessageContaining("1024 MiB of address space")
        .hasMessageNotContaining(SUSPECT);
  }
}
