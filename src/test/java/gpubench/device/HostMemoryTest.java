package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.testing.FakeRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostMemoryTest {
  private static final long GIB = 1L << 30;

  @TempDir Path root;

  private HostMemory host(String meminfo) throws IOException {
    Files.writeString(Files.createDirectories(root.resolve("proc")).resolve("meminfo"), meminfo);
    return new HostMemory(root);
  }

  @Test
  void aContainersLimitCapsTheHostMemory() throws IOException {
    HostMemory host = host("MemFree: 1 kB\nMemAvailable:    8 kB\n");
    Path cgroup = Files.createDirectories(root.resolve("sys/fs/cgroup"));
    Files.writeString(cgroup.resolve("memory.max"), "max\n");
    Files.writeString(cgroup.resolve("memory.stat"), "anon 1000\nfile 3000\n");
    assertThat(host.availableBytes()).isEqualTo(8192);
    Files.writeString(cgroup.resolve("memory.max"), "5000\n");
    assertThat(host.availableBytes()).isEqualTo(4000);

    FakeRoot.write(root, "proc/self/cgroup", "0::/job/step\n");
    FakeRoot.write(root, "sys/fs/cgroup/job/memory.max", "3000\n");
    assertThat(host.availableBytes()).as("in a Slurm job").isEqualTo(3000);
  }

  @Test
  void anIntegratedGpuLeavesTheHostEnough() throws IOException {
    HostMemory host =
        host("MemTotal: %d kB\nMemAvailable: %d kB\n".formatted(128 << 20, 120 << 20));
    assertThat(host.roomForIntegratedGpu(120 * GIB)).isEqualTo(84 * GIB);
    assertThat(host.roomForIntegratedGpu(40 * GIB)).isEqualTo(30 * GIB);
    assertThatNoException().isThrownBy(() -> host.requireSpare(112 * GIB));
    assertThatThrownBy(() -> host.requireSpare(113 * GIB)).hasMessageContaining("114688 MiB");
  }
}
