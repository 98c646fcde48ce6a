package gpubench.system.error;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.FakeRoot;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "address space, 4294967296, CUDA_ERROR_OUT_OF_MEMORY, 4096 MiB of address space (ulimit -v)",
    "address space, 4294967296, CL_OUT_OF_HOST_MEMORY, ulimit -v",
    "address space, 4294967296, Could not reserve enough space, ulimit -v",
    "address space, 4294967296, failed to map segment from shared object, ulimit -v",
    "data size, 1048576, std::bad_alloc, 1 MiB of data (ulimit -d)",
    "processes, 100, pthread_create failed (EAGAIN), 100 threads for each user (ulimit -u)",
    "open files, 1024, Too many open files, 1024 open files (ulimit -n)",
    "open files, 16, the kernel does not compile, ulimit -n",
    "file size, 8192, the kernel does not compile, 8 KiB in one file (ulimit -f)",
    "file size, 1073741824, File too large, ulimit -f"
  })
  void aSymptomIsLaidToItsLimitOnce(String name, long value, String symptom, String words) {
    Limits limits = new Limits(root);
    assertThat(limits.explain(symptom)).as("without the limit").isEmpty();
    FakeRoot.ulimit(root, name, value);
    String explanation = limits.explain(symptom).orElseThrow();
    assertThat(explanation).contains(words);
    assertThat(limits.explain(symptom + explanation)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "address space, 4294967296, the kernel does not compile",
    "open files, 1024, the kernel does not compile",
    "file size, 1073741824, out of memory",
    "processes, 100, out of memory",
    "processes, 500000, pthread_create failed"
  })
  void aLimitThatCannotBeTheCauseIsNotNamed(String name, long value, String symptom) {
    FakeRoot.ulimit(root, name, value);
    assertThat(new Limits(root).explain(symptom)).isEmpty();
  }

  @Test
  void aJobsLimitsAreFoundAboveItsOwnCgroup() {
    FakeRoot.write(root, "proc/self/cgroup", "0::/slurm/job_7/step_0\n");
    FakeRoot.write(root, "sys/fs/cgroup/slurm/memory.max", "9000\n");
    FakeRoot.write(root, "sys/fs/cgroup/slurm/job_7/memory.max", "5000\n");
    FakeRoot.write(root, "sys/fs/cgroup/slurm/job_7/pids.max", "64\n");
    FakeRoot.write(root, "sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
    FakeRoot.write(root, "sys/fs/cgroup/slurm/job_8/memory.max", "1000\n");
    assertThat(new Limits(root).memoryBytes()).hasValue(5000);
    assertThat(new Limits(root).explain("unable to create native thread").orElseThrow())
        .contains("64 threads", "pids.max");
  }

  @Test
  void version1WritesNoLimitAsAHugeNumber() {
    FakeRoot.write(root, "proc/self/cgroup", "5:devices:/other\n4:memory:/job\n");
    FakeRoot.write(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assertThat(new Limits(root).memoryBytes()).isEmpty();
    FakeRoot.write(root, "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000\n");
    assertThat(new Limits(root).memoryBytes()).hasValue(7000);
  }
}
