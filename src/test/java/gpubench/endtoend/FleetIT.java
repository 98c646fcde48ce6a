package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.Runs;
import gpubench.results.upload.Upload;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Fleets;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.Server;
import gpubench.testing.Sshd;
import gpubench.testing.TestPacks;
import gpubench.text.Markdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fleets over real OpenSSH servers. */
class FleetIT {
  private static final String ODD_LABEL = "a'b \"$(touch pwned)\"; `touch pwned` \\n%h * | é";

  @TempDir Path folder;

  private Sshd sshd;

  @BeforeEach
  void makeKeys() throws Exception {
    sshd = new Sshd(folder.resolve("ssh"));
  }

  @AfterEach
  void stopServers() {
    Optional.ofNullable(sshd).ifPresent(Sshd::close);
  }

  @Test
  void eachHostsFateIsItsOwn() throws Exception {
    Path pack =
        TestPacks.edit(
            TestPacks.copyOfTiny(folder.resolve("my 'pack'")),
            "hash.c",
            "NO_UNROLL",
            "\n#ifdef FAULTY\nr[0].of[0] += 1;\n#endif\nNO_UNROLL");
    Files.writeString(pack.resolve("id_ed25519"), "private");
    int late = Server.freePort();
    int full =
        sshd.start(
            Server.freePort(),
            "",
            "ForceCommand "
                + String.join(" ", Needs.mountNamespace())
                + " sh -c 'mount -t tmpfs -o size=2m none \"$HOME\" && eval"
                + " \"$SSH_ORIGINAL_COMMAND\"'");
    int killed = sshd.start();
    int wrong = sshd.start(Server.freePort(), "POCL_EXTRA_BUILD_FLAGS=-DFAULTY", "");
    hosts(
        "# pods",
        Sshd.url(late) + " " + ODD_LABEL,
        "",
        Sshd.url(Server.freePort()) + " down",
        "ssh 127.0.0.1 -p " + full + " -L 8080:localhost:8080",
        Sshd.url(killed) + " killed # soon",
        Sshd.url(wrong) + " wrong");

    Cli.Running fleet = start("--wait 8 -- " + Fleets.RUN + "0.001 --pack", pack);
    Fleets.await(
        fleet,
        () ->
            Fleets.outcomes(folder).stream()
                .limit(1)
                .anyMatch(outcome -> outcome.contains("trying again")));
    Files.writeString(
        Files.createDirectories(sshd.home(late)).resolve(".bashrc"),
        "printf 'Welcome to your pod'\n");
    sshd.start(late, "PACK2=absent MINUTES=60", "");
    Fleets.await(
        fleet,
        () ->
            jobs(killed).stream()
                .anyMatch(job -> Folders.systemValue(job.resolve("log")).contains("run folder")));
    ProcessHandle.of(
            Long.parseLong(Folders.systemValue(jobs(killed).getFirst().resolve("run.pid"))))
        .orElseThrow()
        .children()
        .forEach(ProcessHandle::destroyForcibly);

    Cli.Result result = fleet.await().expect(1);
    assertThat(Fleets.outcomes(folder))
        .satisfiesExactly(
            outcome -> assertThat(outcome).isEqualTo("finished: "),
            outcome -> assertThat(outcome).startsWith("skipped").contains("Connection refused"),
            outcome -> assertThat(outcome).startsWith("skipped: it is out of disk: 2 MiB are free"),
            outcome -> assertThat(outcome).startsWith("failed: the run was killed"),
            outcome -> assertThat(outcome).startsWith("wrong-results").contains("fails the gate"));
    assertThat(result.out()).contains("| down ", "out of disk");
    assertThat(result.err()).doesNotContain("\u001b");
    assertThat(Runs.load(List.of(Fleets.latest(folder))))
        .extracting(run -> run.result().label() + " " + run.result().status())
        .containsExactly(ODD_LABEL + " complete", "killed running", "wrong gate-failed");
    assertThat(Files.readAllLines(folder.resolve("results.md")))
        .hasSize(3)
        .last()
        .satisfies(row -> assertThat(Markdown.cells(row).getFirst()).startsWith(ODD_LABEL + ": "));
    assertThat(Fleets.latest(folder).resolve("report.html")).content().contains("3 runs");
    assertThat(Folders.list(sshd.home(late), "*"))
        .extracting(file -> file.getFileName().toString())
        .containsExactly(".bashrc", "gpubench-fleet");
    assertThat(jobs(late)).isEmpty();
    try (Stream<Path> files = Files.walk(sshd.home(late))) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .contains("hash.c", "gpubench.jar")
          .doesNotContain("id_ed25519", "client", "pwned");
    }
  }

  @Test
  void aJobTakesTheSameLockAsARunStartedByHand(@TempDir Path byHand) throws Exception {
    hosts(Sshd.url(sshd.start(Server.freePort(), "GPUBENCH_LOCK_DIR=", "")));
    Cli.Running holder =
        Cli.gpubench(byHand)
            .with("OCL_ICD_VENDORS", Needs.pocl().toString())
            .with("GPUBENCH_LOCK_DIR", "")
            .start("run --pack tiny-mh " + Fleets.RUN + "10");
    try {
      holder.awaitSaved(byHand, "run.log", "run folder");
      start(
              "--bundle "
                  + Fleets.bundle(folder, Fleets.REAL)
                  + " -- --pack tiny-mh "
                  + Fleets.RUN
                  + "0.001")
          .await()
          .expect(0);
      holder.awaitSaved(byHand, "result.json", "another gpubench run began");
    } finally {
      holder.process().destroy();
      holder.await();
    }
    assertThat(Runs.load(List.of(Fleets.latest(folder))).getFirst().result().warnings())
        .anyMatch(warning -> warning.contains("(process " + holder.process().pid() + ")"));
  }

  @Test
  void ctrlCStopsTheRunsAndFetchesWhatTheyMeasured() throws Exception {
    int port = sshd.start();
    hosts(Sshd.url(port) + " first", Sshd.url(port) + " second");
    Cli.Running fleet =
        Cli.gpubench(folder)
            .under("setsid", "env", "--default-signal")
            .start(
                "fleet --hosts hosts --parallel 1 --bundle "
                    + Fleets.bundle(folder, Fleets.REAL)
                    + " --ssh-config "
                    + sshd.config()
                    + " -- --pack tiny-mh "
                    + Fleets.RUN
                    + "10");
    Fleets.await(
        fleet,
        () ->
            Fleets.hosts(folder).stream()
                .anyMatch(
                    host ->
                        host.has("mhash_per_s")
                            && host.get("step").asText().equals("raw")
                            && host.get("seconds_left").asInt() > 500));
    assertThat(Cli.gpubench(folder).run("fleet --resume", Fleets.latest(folder)).refusal())
        .contains("still driving");
    new Cli(folder, "bash", "-c", "kill -INT -- -" + fleet.process().pid()).run("").expect(0);
    fleet.await().expect(130);
    assertThat(Fleets.outcomes(folder))
        .containsExactly(
            "interrupted: what it had measured was fetched", "interrupted: it had not started");
    SavedRun run = SavedRun.in(Fleets.latest(folder).resolve("first"));
    assertThat(run.text("/status")).isEqualTo("interrupted");
    assertThat(run.number("/raw/mhash_per_s")).isPositive();
    assertThat(jobs(port)).isEmpty();
    assertThat(folder.resolve("results.md")).doesNotExist();
  }

  @Test
  void aRunOutlivesItsConnectionAndTheCommandAndIsNeverRepeated() throws Exception {
    int port = sshd.start();
    Path starts = folder.resolve("starts");
    Path go = folder.resolve("go");
    Path bundle =
        Fleets.bundle(
            folder,
            "echo \"$3\" >>"
                + starts
                + "; until [ \"$3\" = --label=quick ] || [ -e "
                + go
                + " ]; do sleep 0.1; done; "
                + Fleets.COPY);
    hosts(Sshd.url(port) + " quick", Sshd.url(port) + " slow");
    // Under an older Java the fleet is a second process, which a kill reaches only indirectly.
    Cli.Running fleet =
        new Cli(folder, Needs.olderJava().toString(), "-jar", Cli.JAR)
            .with("JAVA_HOME", System.getProperty("java.home"))
            .start(
                "fleet --hosts hosts --ssh-config " + sshd.config() + " --deadline 200 --bundle",
                bundle,
                "--remote-dir",
                "it's $here");
    Fleets.await(fleet, () -> Fleets.outcomes(folder).equals(List.of("finished: ", "running: ")));
    sshd.stop(port);
    Fleets.await(fleet, () -> Fleets.outcomes(folder).getLast().contains("trying again"));
    sshd.start(port, "", "");
    Fleets.await(fleet, () -> Fleets.outcomes(folder).getLast().equals("running: "));
    ProcessHandle second = fleet.process().children().findFirst().orElseThrow();
    fleet.process().destroyForcibly();
    second.onExit().get(1, TimeUnit.MINUTES);
    Files.createFile(go);

    for (int resumes = 0; resumes < 2; resumes++) {
      Cli.gpubench(sshd.home(port)).run("fleet --resume", Fleets.latest(folder)).expect(0);
      assertThat(Files.readAllLines(starts))
          .containsExactlyInAnyOrder("--label=quick", "--label=slow");
      assertThat(Files.readAllLines(folder.resolve("results.md"))).hasSize(4);
    }

    Path earlier = Fleets.latest(folder);
    assertThat(Folders.list(sshd.home(port).resolve("it's $here/gpubench-fleet/store"), "*"))
        .hasSize(1);
    Path inStore =
        Folders.list(sshd.home(port).resolve("it's $here/gpubench-fleet/store"), "*").getFirst();
    Files.writeString(inStore.resolve("gpubench/gpubench"), "#!/bin/sh\nexec sleep 100\n");
    start("--deadline 1 --bundle", bundle, "--remote-dir", "it's $here", "--baseline", earlier)
        .await()
        .expect(3);
    assertThat(Fleets.outcomes(folder))
        .as("the host's copy is used, not sent again")
        .hasSize(2)
        .allMatch(outcome -> outcome.startsWith("timed-out"));
  }

  @Test
  void damagedResultsAddNoRowAndAChangedHostKeyIsRefused() throws Exception {
    int port = sshd.start();
    hosts(Sshd.url(port));
    start(
            "--bundle",
            Fleets.bundle(
                folder, Fleets.COPY + "; cd out/*; echo more >>raw.txt; ln -s /etc/hostname link"))
        .await()
        .expect(3);
    assertThat(Fleets.outcomes(folder))
        .containsExactly("failed: its results do not verify: raw.txt differs from its checksum");
    assertThat(folder.resolve("results.md")).doesNotExist();
    assertThat(jobs(port)).as("the host keeps its copy").hasSize(1);
    sshd.stop(port);
    sshd.newKey("host");
    sshd.start(port, "", "");
    Cli.gpubench(folder).run("fleet --resume", Fleets.latest(folder)).expect(3);
    assertThat(Fleets.outcomes(folder))
        .singleElement()
        .asString()
        .startsWith("skipped: its host key has changed");
  }

  @Test
  void aFleetWhoseDiskGoesAwayIsRescuedAndCanBeResumedOnceItIsBack() throws Exception {
    int port = sshd.start();
    hosts(Sshd.url(port) + " pod");
    Path go = folder.resolve("go");
    Path out = folder.resolve("out");
    Path bundle =
        Fleets.bundle(folder, "until [ -e " + go + " ]; do sleep 0.1; done; " + Fleets.COPY);
    Cli.Running fleet =
        Cli.gpubench(folder)
            .with("HOME", folder.toString())
            .with("GPUBENCH_PATIENCE", "0.5")
            .start(
                "fleet --hosts hosts --out out --ssh-config " + sshd.config() + " --bundle",
                bundle);
    Fleets.await(fleet, () -> Fleets.outcomes(out).contains("running: "));
    Files.move(out, folder.resolve("away"));
    Files.createFile(go);

    assertThat(fleet.await().expect(3).err()).contains("The fleet is saved in");
    assertThat(Cli.gpubench(folder).run("verify gpubench-rescued").expect(0).out())
        .contains("status complete", "1 of 1 host finished");
    assertThat(jobs(port)).as("the host keeps its copy").hasSize(1);

    Files.move(folder.resolve("away"), out);
    Cli.gpubench(folder).run("fleet --resume", Fleets.latest(out)).expect(0);
    Cli.gpubench(folder).run("verify out").expect(0);
    assertThat(out.resolve("results.md")).content().hasLineCount(3);
  }

  @Test
  void aRunThatItsHostHadToRescueIsFetched() throws Exception {
    hosts(Sshd.url(sshd.start()) + " pod");
    // The job's "out" goes away once the run has begun, as a network volume may.
    String loseTheDisk =
        "(until ls out/*/gate.txt >/dev/null 2>&1; do sleep 0.1; done; mv out gone) & ";

    start(
            "--bundle",
            Fleets.bundle(folder, loseTheDisk + "GPUBENCH_PATIENCE=2 " + Fleets.REAL),
            "--",
            "--pack=tiny-mh",
            "--quick",
            "--no-compile-times",
            "--tune=none",
            "--pack2=none",
            "--sweep=none",
            "--lane=opencl",
            "--minutes=0.01")
        .await()
        .expect(3);

    assertThat(Runs.loadOne(Fleets.latest(folder)).result().isComplete()).isTrue();
    assertThat(folder.resolve("results.md")).content().contains("pod: ");
  }

  @Test
  void aHostRunsAStudyOfALocalPackAndAllOfItComesBack() throws Exception {
    hosts(Sshd.url(sshd.start()) + " pod");
    TestPacks.copyOfTiny(folder.resolve("mine"));

    start(
            "--bundle",
            Fleets.bundle(folder, Fleets.REAL),
            "--",
            "study",
            "mine",
            "--tune=none",
            "--no-ceiling",
            "--batches=1",
            "--minutes=0.001",
            "--lane=opencl")
        .await()
        .expect(0);

    Path study = Folders.list(Fleets.latest(folder).resolve("pod"), "study-*").getFirst();
    assertThat(Cli.gpubench(folder).run("verify", study).expect(0).out()).hasLineCount(3);
    assertThat(Fleets.latest(folder).resolve("report.html"))
        .content()
        .contains("On pod", "Drift: ");
    Path zip =
        Files.write(folder.resolve("sent.zip"), Upload.zip(FolderSearch.at(Fleets.latest(folder))));
    assertThat(Cli.gpubench(folder).run("verify", zip).expect(0).out())
        .hasLineCount(4)
        .contains("1 of 1 point measured", "the fleet's own files, 1 of 1 host finished");
  }

  @Test
  void healthChecksOfSeveralHostsEndInOneTable() throws Exception {
    // On the second host, every group of threads takes itself for the first.
    int faulty =
        sshd.start(Server.freePort(), "POCL_EXTRA_BUILD_FLAGS=-Dget_group_id=get_local_id", "");
    hosts(
        Sshd.url(sshd.start()) + " sound",
        Sshd.url(faulty) + " bad|card",
        Sshd.url(Server.freePort()) + " down");
    Cli.Result result =
        start(
                "--wait 1 --bundle",
                Fleets.bundle(folder, Fleets.REAL),
                "--",
                "health",
                "--seconds=0.1",
                "--lane=opencl")
            .await()
            .expect(1);
    assertThat(result.out().lines().skip(2).limit(3).map(Markdown::cells))
        .extracting(cells -> cells.get(0) + " " + cells.get(2))
        .containsExactly("sound healthy", "bad|card faulty", "down none");
    assertThat(result.out()).contains("Connection refused", "to be faulty");
    assertThat(Fleets.outcomes(folder).subList(0, 2)).containsOnly("finished: ");
    assertThat(folder.resolve("results.md")).doesNotExist();
    assertThat(Cli.gpubench(folder).run("verify", Fleets.latest(folder)).expect(0).out())
        .contains("verdict healthy", "verdict faulty");
  }

  private void hosts(String... lines) throws IOException {
    Files.writeString(folder.resolve("hosts"), String.join("\r\n", lines));
  }

  @Test
  void aPackWithASourceOutsideItsFolderRunsOnAHost() throws Exception {
    Path pack = folder.resolve("miner/bench");
    TestPacks.make(pack, "custom", "--dataset-mib 1");
    Files.move(pack.resolve("kernel.c"), pack.resolveSibling("kernel.c"));
    TestPacks.edit(pack, "pack.json", "\"kernel.c\"", "\"../kernel.c\"");
    hosts(Sshd.url(sshd.start()) + " pod");

    start(
            "--bundle " + Fleets.bundle(folder, Fleets.REAL) + " -- " + Fleets.RUN + "0.001 --pack",
            pack)
        .await()
        .expect(0);

    assertThat(folder.resolve("results.md")).content().contains("PASS");
    try (Stream<Path> stored = Files.walk(Fleets.latest(folder))) {
      assertThat(stored).noneMatch(file -> file.endsWith("kernel.c"));
    }
  }

  private Cli.Running start(String options, Object... more) throws IOException {
    return Cli.gpubench(folder)
        .start("fleet --hosts hosts --ssh-config " + sshd.config() + " " + options, more);
  }

  private List<Path> jobs(int port) {
    return Folders.list(sshd.home(port).resolve("gpubench-fleet/jobs"), "*");
  }
}
