package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import gpubench.BenchException;
import gpubench.step.RunPlan;
import gpubench.testing.TestDevices;
import gpubench.testing.TestRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunFolderTest {
  @TempDir Path out;

  @Test
  void aRunWhoseRowCannotBeAddedIsNotComplete() throws IOException {
    RunPlan plan = TestRuns.plan("--out", out.toString());
    RunFolder folder =
        new RunFolder(plan, TestRuns.start(plan), new RunLog(TestDevices.silent()), List::of);
    Files.createDirectory(out.resolve("results.md"));
    folder.fail((BenchException) catchThrowable(folder::complete));
    assertThat(folder.path().resolve("result.json"))
        .content()
        .contains("\"status\": \"failed\"", "Copy it from");
    assertThat(folder.path().resolve("row.md")).exists();
  }
}
