package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Run;
import gpubench.results.compare.Comparison;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConclusionTest {
  @TempDir Path out;

  @Test
  void eachHostIsSetAgainstItsBaselineAndItsModel() throws IOException {
    Path baseline = Files.createDirectory(out.resolve("earlier"));
    store(baseline.resolve("1"), StoredRuns.with(StoredRuns.steady("a", 50), "/started", "2020"));
    store(baseline.resolve("2"), StoredRuns.with(StoredRuns.steady("a", 101), "/started", "2021"));
    store(baseline.resolve("3"), StoredRuns.steady("b", 100));
    List<ObjectNode> runs =
        List.of(
            StoredRuns.steady("a", 100),
            StoredRuns.steady("b", 70),
            StoredRuns.steady("c", 98),
            StoredRuns.with(StoredRuns.steady("d", 9), "/device/name", "Other"));
    FleetPlan plan =
        new FleetPlan(
            runs.stream()
                .map(run -> new FleetPlan.Machine(run.get("label").asText(), null, null))
                .toList(),
            new FleetPlan.Workload(List.of(), "", 1, 1, 1),
            null,
            "",
            null,
            1,
            null,
            baseline.toString(),
            Comparison.Rules.DEFAULT,
            false);
    try (Fleet folder =
        Fleet.create(out, plan, _ -> new Payload("", List.of()), TestDevices.silent())) {
      for (int i = 0; i < runs.size(); i++) {
        HostStatus host = folder.hosts.get(i);
        host.runs =
            host.soundRuns =
                List.of(
                    store(folder.path().resolve(host.folder), runs.get(i))
                        .getFileName()
                        .toString());
      }
      assertThat(new Conclusion(folder, TestDevices.silent()).draw())
          .contains(
              "The rates are of genesis-mh on 1 GiB, summed over each host's cards. Doubtful and"
                  + " unverified rates are left out.")
          .filteredOn(line -> line.startsWith("- "))
          .satisfiesExactly(
              line ->
                  assertThat(line)
                      .startsWith("- b is far below the 2 others")
                      .contains("29% under 99.0"),
              line -> assertThat(line).startsWith("- a against the baseline: same (-1.0%)"),
              line -> assertThat(line).startsWith("- b against the baseline: slower (-30.0%)"),
              line -> assertThat(line).contains("c against", "no complete run"),
              line -> assertThat(line).contains("d against", "no complete run"));
      // A study's folder has its checksums, so no comparison may be written into it.
      HostStatus last = folder.hosts.get(1);
      Path study =
          Files.createDirectory(
              folder.path().resolve(last.folder).resolve("study-20300102-030405"));
      String run = last.runs.getFirst();
      Files.move(folder.path().resolve(last.folder).resolve(run), study.resolve(run));
      last.runs = last.soundRuns = List.of(study.getFileName() + "/" + run);
      assertThat(new Conclusion(folder, TestDevices.silent()).draw())
          .anyMatch(line -> line.contains("See b/study-20300102-030405-" + run + "-compare.md"));
      // As after a crash between adding a row and recording that.
      folder.hosts.getFirst().rowsAdded = false;
      new Conclusion(folder, TestDevices.silent()).draw();
      assertThat(out.resolve("results.md")).content().hasLineCount(2 + runs.size());
    }
  }

  @Test
  void aCardIsNotCalledFarBelowAnotherWithinTheirNoise() {
    Run fast = StoredRuns.loaded(StoredRuns.steady("a", 100)).result();
    ObjectNode slow = StoredRuns.steady("b", 80);

    assertThat(Conclusion.laggards(List.of(fast, StoredRuns.loaded(slow).result()))).hasSize(1);
    slow.withObject("/raw").remove("statistics");
    assertThat(Conclusion.laggards(List.of(fast, StoredRuns.loaded(slow).result()))).isEmpty();
  }

  private static Path store(Path parent, ObjectNode result) throws IOException {
    Path run = StoredRuns.copy(parent);
    Files.writeString(run.resolve("result.json"), result.toString());
    return run;
  }
}
