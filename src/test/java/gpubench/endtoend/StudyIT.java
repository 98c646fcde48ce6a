package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Studies and the command 'memory', on PoCL. */
class StudyIT {
  private static final String SHORT =
      " --minutes 0.001 --batches 1 --tune none --no-ceiling --json";

  @TempDir Path folder;

  @Test
  void aStudyThatIsKilledGoesOnAndAPointThatFailsCostsNoOther() throws Exception {
    Path wrong = folder.resolve("wrong");
    TestPacks.besideTiny(wrong);
    TestPacks.edit(wrong, "hash.c", "pass < 8", "pass < 7");
    Cli cli = Cli.onPocl(folder).withLongLaunches();
    Cli.Running running =
        cli.start(
            "study tiny-mh wrong --vary program_seed=tiny,tiny+1 --price-per-hour 3.6" + SHORT);
    Path study = awaitSecondPoint(running);
    running.process().destroyForcibly();
    assertThat(running.await().err())
        .contains("study: 4 points, and the first again for the drift; about");
    Path first = Folders.list(study, "results-*").getFirst();
    assertThat(study.resolve("study.md")).content().contains("3 of its 4 points were not measured");

    TestPacks.edit(wrong, "hash.c", "pass < 7", "pass < 6");
    assertThat(cli.run("study --resume", study).refusal()).contains("pack wrong", "has changed");
    TestPacks.edit(wrong, "hash.c", "pass < 6", "pass < 7");
    TestPacks.edit(study, "study.json", "(CPU)", "(another)");
    assertThat(cli.run("study --resume", study).refusal()).contains("another card", "(another)");
    TestPacks.edit(study, "study.json", "(another)", "(CPU)");
    Cli.Result result = cli.run("study --json --resume", study).expect(1);

    List<JsonNode> points = result.json().get("points").valueStream().toList();
    assertThat(result.err()).contains("3 points left of 4").doesNotContain("interrupted");
    assertThat(points)
        .map(point -> point.get("status").asText())
        .containsExactly("complete", "complete", "gate-failed", "gate-failed");
    assertThat(points)
        .map(point -> Path.of(point.get("folder").asText()))
        .startsWith(first)
        .containsExactlyElementsOf(Folders.list(study, "results-*"));
    assertThat(points.getLast().get("mhash_per_s").isNull()).isTrue();
    assertThat(result.json().get("drift")).hasSize(1);
    SavedRun second = SavedRun.at(Path.of(points.get(1).get("folder").asText()));
    assertThat(second.text("/pack/title")).isEqualTo("tiny-mh (program_seed=tiny+1)");
    assertThat(second.number("/costs/bytes_per_hash")).isEqualTo(512);
    assertThat(Files.readAllLines(study.resolve("study.csv"))).hasSize(5);

    assertThat(Cli.gpubench(folder).run("verify", study).expect(0).out())
        .hasLineCount(8)
        .contains("2 of 4 points measured", "(program_seed=tiny+1): the run ended as gate-failed");
    Folders.discard(first);
    assertThat(Cli.gpubench(folder).run("verify", study).expect(1).out())
        .contains(first.getFileName() + "/SHA256SUMS is missing");
  }

  @Test
  void anInterruptedStudySaysWhichPointsItLacksAndARefusedResumeLeavesItWhole() throws Exception {
    Cli cli = Cli.onPocl(folder);
    Cli.Running running = cli.start("study argon2 --set memory_kib=32 --vary passes=1,2,3" + SHORT);
    Path study = awaitSecondPoint(running);
    running.process().destroy();

    assertThat(running.await().expect(143).json().get("points"))
        .map(point -> point.get("status").asText())
        .containsExactly("complete", "interrupted", "not-run");
    assertThat(cli.with("GPUBENCH_LAUNCH_MS", "21").run("study --resume", study).refusal())
        .contains("GPUBENCH_LAUNCH_MS");
    assertThat(Cli.gpubench(folder).run("verify .").expect(0).out())
        .contains(
            "1 of 3 points measured", "(passes=3, memory_kib=32): this point was not measured");
    assertThat(study.resolve("study.csv")).content().contains(",not-run,");
    assertThat(Cli.gpubench(study).run("report .").refusal()).contains("would spoil the study");
  }

  @Test
  void aSignalEndsTheWaitForALostDiskAndTheTableIsStillPrinted() throws Exception {
    Path out = folder.resolve("out");
    Cli.Running running =
        Cli.onPocl(folder)
            .with("HOME", folder.toString())
            .with("GPUBENCH_PATIENCE", "300")
            .start("study argon2 --set memory_kib=32 --out out" + SHORT);
    running.awaitSaved(out, "results.md", "PASS");
    Files.move(out, folder.resolve("away"));
    running.awaitSaved(folder.resolve("gpubench-rescued"), "SHA256SUMS", "study.json");
    running.process().destroy();

    assertThat(running.await().expect(143).json().get("folder").asText())
        .contains("gpubench-rescued");
  }

  @Test
  void aStepThatFailedOrWasSkippedIsNamedInTheTableAndByVerify() throws Exception {
    Cli.gpubench(folder).run("pack new toy --family custom --dataset-mib 1").expect(0);
    Files.writeString(
        folder.resolve("toy/kernel.c"),
        "\n#if defined(RECOMPUTE) && RECOMPUTE\n#error no shortcut here\n#endif\n",
        StandardOpenOption.APPEND);

    Cli.onPocl(folder).run("study toy --stored 50" + SHORT).expect(0);

    Path study = Folders.list(folder, "study-*").getFirst();
    for (String text :
        List.of(
            Files.readString(study.resolve("study.md")),
            Files.readString(study.resolve("report.html")),
            Cli.gpubench(folder).run("verify", study).expect(0).out())) {
      assertThat(text).contains("does not compile", "no partial kernel");
    }
  }

  @Test
  void aMemoryMapKeepsItsPointsThroughASignalAndFailsIfItHasNone() throws Exception {
    Cli.Running running = Cli.onPocl(folder).start("memory --sweep 1,2,4,8");
    running.awaitSaved(folder, "memory.json", "reads_per_s");
    running.process().destroy();
    running.await().expect(143);
    assertThat(Cli.gpubench(folder).run("verify .").expect(0).out())
        .contains("3 files, status interrupted", "the map is unfinished");

    assertThat(Cli.onPocl(folder).run("memory --quick --sweep 20000").expect(2).err())
        .contains("nothing was measured", "at most 16383 MiB");
  }

  @Test
  void pointsOverOneDatasetBuildItOnceAndProgramsTakeTurnsWithTheFirst() throws Exception {
    JsonNode study =
        Cli.onPocl(folder)
            .withLongLaunches()
            .run("study tiny-mh --vary program_seed=tiny,tiny+1 --programs 2" + SHORT)
            .expect(0)
            .json();

    List<SavedRun> runs = new ArrayList<>();
    for (JsonNode point : study.get("points")) {
      runs.add(SavedRun.at(folder.resolve(point.get("folder").asText())));
    }
    assertThat(runs)
        .hasSize(2)
        .map(run -> run.number("/costs/dataset_build/seconds"))
        .doesNotContain(0.0)
        .containsOnly(runs.getFirst().number("/costs/dataset_build/seconds"));
    assertThat(runs.getFirst().text("/programs/1/set/program_seed")).isEqualTo("tiny+1");
    assertThat(runs.getFirst().number("/programs/1/checked_hashes")).isGreaterThanOrEqualTo(512);
    assertThat(folder.resolve(study.get("folder").asText()).resolve("study.md"))
        .content()
        .contains("--set program_seed=tiny+1", "tiny-mh by program_seed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          study argon2:memory_kib=32,passes=1,lanes=1 argon2:memory_kib=64,passes=9,lanes=1 --require memory_mib<=0.05 | Take argon2 (memory_kib=32, passes=1, lanes=1).
          run --quick --pack tiny-mh:program_seed=a --pack2 none --sweep 1,2 --no-compile-times | runs tiny-mh (program_seed=a)
          """)
  void aTerminalGetsABarAndNarrowLinesWithoutMarkdown(String command, String finding)
      throws Exception {
    // The program 'script' runs a command on a terminal of its own.
    String onATerminal =
        "exec script --quiet --return --command \"$(printf '%q ' \"$@\")\" /dev/null";
    String screen =
        Cli.onPocl(folder)
            .with("TERM", "xterm")
            .with("SHELL", "/bin/bash")
            .under("bash", "-c", onATerminal, "bash")
            .run(command + SHORT.replace(" --json", ""))
            .expect(0)
            .out()
            .replaceAll("\\e\\[[?\\d]*[A-Za-z]", "");

    assertThat(screen.lines())
        .anyMatch(line -> line.matches("\\[#+-+] .*\\d+ s left, .*"))
        .noneMatch(line -> line.startsWith("|") || line.startsWith("##"))
        .allMatch(line -> line.length() <= 80);
    assertThat(screen.replaceAll("\\s+", " ")).contains(finding);
  }

  @Test
  void memoryNeedsNoPack() throws Exception {
    JsonNode memory =
        Cli.onPocl(folder)
            .with("GPUBENCH_LAUNCH_MS", "2")
            .run("memory --quick --sweep 1,20000 --json")
            .expect(0)
            .json();

    assertThat(
            memory
                .get("points")
                .valueStream()
                .filter(
                    point ->
                        point.path("reads_per_s").asDouble() > 0
                            && point.path("latency_ns").asDouble() > 0))
        .map(point -> point.get("dataset_mib") + ":" + point.get("read_bytes"))
        .containsExactly("1:4", "1:8", "1:16", "1:32", "1:64", "1:128", "1:256", "1:512", "1:1024");
    assertThat(memory.at("/warnings").toString()).contains("at most 16383 MiB");
    assertThat(Folders.list(folder, "memory-*").getFirst().resolve("report.html"))
        .content()
        .contains("Latency of one chain");
    Cli.gpubench(folder).run("report . --out map.md").expect(0);
    assertThat(folder.resolve("map.md")).content().contains("million reads/s");
  }

  private Path awaitSecondPoint(Cli.Running running) throws InterruptedException {
    while (Folders.list(folder, "study-*").stream()
        .allMatch(study -> Folders.list(study, "results-*").size() < 2)) {
      assertThat(running.process().waitFor(20, TimeUnit.MILLISECONDS)).as("ended early").isFalse();
    }
    return Folders.list(folder, "study-*").getFirst();
  }

  @Test
  void aCopyOfAPackIsNamedByItsFolder() throws Exception {
    TestPacks.make(folder.resolve("mine"), "custom", "--dataset-mib 1");
    TestPacks.edit(
        TestPacks.copy(folder.resolve("mine"), folder.resolve("copy")),
        "kernel.c",
        "unroll 8",
        "unroll 4");
    assertThat(Cli.onPocl(folder).run("study mine copy" + SHORT).expect(0).out())
        .contains(" (in copy)");
  }
}
