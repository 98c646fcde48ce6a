package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.StoredFolder;
import gpubench.results.stored.Verifier;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Fleets;
import gpubench.testing.Needs;
import gpubench.testing.SavedRun;
import gpubench.testing.Server;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestPacks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uploads to nginx's WebDAV. */
class UploadIT {
  @TempDir Path folder;

  private Server nginx;
  private String url;

  @BeforeEach
  void startNginx() throws Exception {
    int port = Server.freePort();
    url = "http://127.0.0.1:" + port;
    Path config =
        Files.writeString(
            folder.resolve("nginx.conf"),
            """
            daemon off; master_process off; user %s; pid nginx.pid; events {}
            http {
              access_log off;
              client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
              server {
                listen 127.0.0.1:%d; root www; dav_methods PUT; create_full_put_path on;
                location /dav/ { if ($http_authorization != "Bearer t0ken") { return 401; } }
                location /signed/ { set $all $args$http_authorization; if ($all != "sig=s3cret%%2F&v=4") { return 403; } }
              }
            }
            """
                .formatted(System.getProperty("user.name"), port));
    nginx =
        Server.start(
                folder.resolve("nginx.log"),
                Map.of(),
                Needs.daemon("nginx", "nginx-light"),
                "-p",
                folder,
                "-e",
                "stderr",
                "-c",
                config)
            .listeningOn(port);
  }

  @AfterEach
  void stopNginx() {
    Optional.ofNullable(nginx).ifPresent(Server::close);
  }

  @Test
  void aRunGoesHomeAndItsSecretsShowNowhere() throws Exception {
    Cli.Running running =
        Cli.onCudaSim(folder)
            .startedBy(Needs.olderJava().toString(), "-jar", Cli.JAR)
            .with("JAVA_HOME", System.getProperty("java.home"))
            .with("UPLOAD_TOKEN", "t0ken")
            .start(
                "--quick --no-compile-times --minutes 0.001 --tune none --no-ceiling --pack tiny-mh"
                    + " --pack2 none --sweep none --json --label",
                "../my pod?",
                "--upload-url",
                url + "/dav/?sig=s3cret");
    running.awaitSaved(folder, "run.log", "run folder");
    assertThat(
            Stream.concat(Stream.of(running.process().toHandle()), running.process().descendants())
                .map(
                    process -> Folders.systemValue(Path.of("/proc/" + process.pid() + "/cmdline"))))
        .anyMatch(line -> line.contains("/dav/?**********"))
        .noneMatch(line -> line.contains("s3cret") || line.contains("t0ken"));
    Cli.Result result = running.await().expect(0);
    SavedRun run = SavedRun.in(folder);
    Path zip =
        folder.resolve(
            "www/dav/gpubench-..-my-pod--"
                + run.folder().getFileName().toString().replace("results-", "")
                + ".zip");
    assertThat(Cli.gpubench(folder).run("verify", zip).expect(0).out())
        .contains(": OK (" + run.files().size() + " files");
    assertThat(result.toString()).doesNotContain("s3cret", "t0ken");
    assertThat(Folders.list(run.folder(), "*"))
        .allSatisfy(file -> assertThat(file).content().doesNotContain("s3cret", "t0ken"));
  }

  @Test
  void aRefusedUploadGivesStatus3UnlessTheResultsWereWrong() throws Exception {
    Cli.Result wrong =
        Cli.onCudaSim(folder, "--flip-bit", "5")
            .with("UPLOAD_URL", url + "/dav/")
            .run("--quick --pack tiny-mh --pack2 none --sweep none")
            .expect(1);
    assertThat(wrong.err())
        .contains(
            "fails the gate", "401", "kept in ./" + SavedRun.in(folder).folder().getFileName());

    Cli cli = Cli.onPocl(folder).with("UPLOAD_URL", url + "/dav/").with("GPUBENCH_LAUNCH_MS", "2");
    assertThat(
            cli.run(Fleets.RUN.replace("--lane opencl ", "") + "0.002 --pack tiny-mh --out run")
                .expect(3)
                .err())
        .contains("401", "The run is kept in run/");
    assertThat(SavedRun.in(folder.resolve("run")).text("/status")).isEqualTo("complete");
    assertThat(cli.run("memory --quick --sweep 1").expect(3).err())
        .contains("401", "The memory map is kept in ./memory-");
  }

  @Test
  void aStudyWhoseDiskGoesAwayIsSentWhole() throws Exception {
    Path out = folder.resolve("out");
    Cli.Running running =
        Cli.onPocl(folder)
            .with("HOME", folder.toString())
            .with("GPUBENCH_PATIENCE", "2")
            .with("UPLOAD_URL", url + "/dav/")
            .with("UPLOAD_TOKEN", "t0ken")
            .start(
                "study argon2 --set memory_kib=32 --vary passes=1,2 --tune none --no-ceiling"
                    + " --minutes 0.001 --out out");
    running.awaitSaved(out, "results.md", "PASS");
    Files.move(out, folder.resolve("away"));

    assertThat(running.await().expect(3).err()).contains("The study is saved in", "uploaded: ");
    assertThat(Cli.gpubench(folder).run("verify www").expect(0).out())
        .hasLineCount(4)
        .contains("2 of 2 points measured");
    Path rescued = Folders.list(folder.resolve("gpubench-rescued"), "study-*").getFirst();
    assertThat(rescued.resolve("results.md")).content().contains("passes=1", "passes=2");
  }

  @Test
  void aFleetArrivesWholeAndEachHostsRunUnderItsOwnName() throws Exception {
    Path fleet =
        TestPacks.copy(
            Path.of("src/test/resources/stored/fleet-1"), folder.resolve("fleet-20300102-030405"));
    StoredRuns.copy(fleet.resolve("first"));

    Cli.gpubench(folder)
        .with("UPLOAD_URL", url + "/dav/")
        .with("UPLOAD_TOKEN", "t0ken")
        .run("upload", fleet)
        .expect(0);

    assertThat(FolderSearch.at(folder.resolve("www")))
        .map(StoredFolder::kind)
        .containsExactlyInAnyOrder(FolderKind.RUN, FolderKind.FLEET);
  }

  @Test
  void runsOfOneLabelAndSecondDoNotOverwriteEachOther() throws Exception {
    for (String host : List.of("a", "b")) {
      StoredRuns.copy(folder.resolve("fleet").resolve(host));
    }
    Cli.gpubench(folder)
        .with("UPLOAD_URL", url + "/dav/")
        .with("UPLOAD_TOKEN", "t0ken")
        .run("upload fleet")
        .expect(0);
    assertThat(FolderSearch.at(folder.resolve("www"))).hasSize(2);

    Files.writeString(
        Files.createDirectory(folder.resolve("fleet/c")).resolve("result.json"), "{}");
    assertThat(Cli.gpubench(folder).with("UPLOAD_URL", url + "/dav/").run("upload fleet").refusal())
        .contains("is not a result of gpubench");
  }

  @Test
  void aPresignedUrlIsUsedAsItIs() throws Exception {
    Cli.gpubench(folder)
        .with("UPLOAD_URL", url + "/signed/exact.bin?sig=s3cret%2F&v=4")
        .run("upload", StoredRuns.REAL.resolve("result.json"))
        .expect(0);
    assertThat(FolderSearch.at(folder.resolve("www/signed/exact.bin")))
        .singleElement()
        .satisfies(run -> assertThat(Verifier.faults(run)).isEmpty());
    assertThat(
            Cli.gpubench(folder)
                .run("upload --upload-url", url + "/signed/a?sig=s3cret", StoredRuns.REAL)
                .expect(3)
                .err())
        .contains("403")
        .doesNotContain("s3cret");
    assertThat(
            Cli.gpubench(folder)
                .run("verify", url.replace("//", "//me:s3cret@") + "/a?sig=s3cret")
                .refusal())
        .doesNotContain("s3cret");
  }
}
