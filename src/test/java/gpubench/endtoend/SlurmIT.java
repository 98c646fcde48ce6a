package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.stored.Runs;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Fleets;
import gpubench.testing.Needs;
import gpubench.testing.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Fleets through a real Slurm with no accounting: one node on loopback, with three stand-in GPUs.
 */
@Execution(ExecutionMode.SAME_THREAD) // The tests share one cluster, and one cancels all its jobs.
class SlurmIT {
  private static final Deque<Server> DAEMONS = new ArrayDeque<>();

  private static Path cluster;

  @TempDir Path folder;

  @BeforeAll
  static void startCluster() throws Exception {
    Path munged = Needs.daemon("munged", "munge");
    Path slurmctld = Needs.daemon("slurmctld", "slurmctld");
    Path slurmd = Needs.daemon("slurmd", "slurmd");
    // munged wants a socket that every user can reach.
    cluster =
        Files.setPosixFilePermissions(
            Folders.temporary(), PosixFilePermissions.fromString("rwxr-xr-x"));
    new Cli(cluster, Needs.daemon("mungekey", "munge").toString())
        .run("--create --keyfile key")
        .expect(0);
    DAEMONS.push(
        Server.start(
                cluster.resolve("log"),
                Map.of(),
                munged,
                "-F",
                "--key-file=" + cluster + "/key",
                "--socket=" + cluster + "/munge",
                "--pid-file=" + cluster + "/munge.pid",
                "--seed-file=" + cluster + "/seed")
            .once(() -> Files.exists(cluster.resolve("munge"))));
    String host = new Cli(cluster, "uname", "-n").run("").out().strip().replaceFirst("\\..*", "");
    Files.writeString(
        cluster.resolve("gres.conf"),
"""
Name=gpu Type=small File=/dev/zero
Name=gpu Type=big File=/dev/full
Name=gpu Type=big File=/dev/random
""");
    Files.writeString(
        cluster.resolve("slurm.conf"),
        """
        ClusterName=test
        SlurmctldHost=$HOST(127.0.0.1)
        SlurmctldPort=%d
        SlurmdPort=%d
        SlurmUser=$USER
        SlurmdUser=$USER
        AuthInfo=socket=$DIR/munge
        StateSaveLocation=$DIR/state
        SlurmdSpoolDir=$DIR/spool
        SlurmctldPidFile=$DIR/slurmctld.pid
        SlurmdPidFile=$DIR/slurmd.pid
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        MpiDefault=none
        SelectType=select/cons_tres
        SchedulerParameters=batch_sched_delay=0
        SlurmdParameters=config_overrides
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
        GresTypes=gpu
        NodeName=node1 NodeHostname=$HOST NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:small:1,gpu:big:2
        PartitionName=main Nodes=node1 Default=YES
        PartitionName=closed Nodes=node1 State=DOWN
        """
            .formatted(Server.freePort(), Server.freePort())
            .replace("$HOST", host)
            .replace("$USER", System.getProperty("user.name"))
            .replace("$DIR", cluster.toString()));
    Map<String, String> environment =
        Map.of("SLURM_CONF", cluster.resolve("slurm.conf").toString());
    DAEMONS.push(Server.start(cluster.resolve("log"), environment, slurmctld, "-D"));
    DAEMONS.push(
        Server.start(cluster.resolve("log"), environment, slurmd, "-D", "-N", "node1")
            .once(
                () ->
                    slurm(new Cli(cluster, "sinfo"))
                        .run("-h -p main -o %t")
                        .out()
                        .equals("idle\n")));
  }

  @AfterAll
  static void stopCluster() {
    DAEMONS.forEach(Server::close);
    Optional.ofNullable(cluster).ifPresent(Folders::discard);
  }

  @Test
  void aJobRunsOnWhatItIsGrantedAndComesBackAsARow() throws Exception {
    Path bundle =
        Fleets.bundle(
            folder,
            "echo \"granted $CUDA_VISIBLE_DEVICES, token $UPLOAD_TOKEN, $*, $(squeue -h -j"
                + " $SLURM_JOB_ID -o %l)\"; "
                + Fleets.REAL);
    slurm(Cli.gpubench(folder))
        .with("OCL_ICD_VENDORS", Needs.pocl().toString())
        .with("CUDA_VISIBLE_DEVICES", "0")
        .with("UPLOAD_TOKEN", "t0ken")
        .run(
            "fleet --slurm --partition main --gpus 2 --gpu-type big --bundle " + bundle + " --out",
            "my 100% out",
            "--",
            "--label",
            "it's $x",
            "--pack",
            "tiny-mh",
            "--quick",
            "--minutes=0.001",
            "--no-compile-times",
            "--tune=none",
            "--no-ceiling",
            "--sweep=none",
            "--pack2=none",
            "--lane=opencl")
        .expect(0);
    Path host = Fleets.latest(folder.resolve("my 100% out")).resolve("it-s-x-slurm");
    assertThat(host.resolve("output.log"))
        .content()
        .startsWith("granted 1,2, token , run ")
        .contains("--device=all", ", 12:00\n");
    assertThat(Runs.loadOne(host).result().label()).isEqualTo("it's $x-node1-0");
    assertThat(folder.resolve("my 100% out/results.md")).content().hasLineCount(3);
  }

  @Test
  void aJobDoesNotInheritTheLoginNodesLimit() throws Exception {
    Path bundle = Fleets.bundle(folder, "echo \"limit $(ulimit -v)\"; " + Fleets.COPY);

    slurm(Cli.gpubench(folder))
        .under("sh", "-c", "ulimit -S -v 1000000000 && exec \"$@\"", "sh")
        .run("fleet --slurm --bundle", bundle)
        .expect(0);

    assertThat(Fleets.latest(folder).resolve("slurm/output.log")).hasContent("limit unlimited");
  }

  @Test
  void aCancelledJobIsReportedAsThatAndResumeSubmitsItAgain() throws Exception {
    Path go = folder.resolve("go");
    Cli.Running fleet =
        slurm(Cli.gpubench(folder))
            .start(
                "fleet --slurm --nodes node[1] --bundle",
                Fleets.bundle(folder, "[ -e " + go + " ] || exec sleep 100; " + Fleets.COPY));
    Fleets.await(fleet, () -> Fleets.outcomes(folder).contains("running: "));
    slurm(new Cli(folder, "scancel")).run("--partition main").expect(0);
    fleet.await().expect(3);
    assertThat(Fleets.outcomes(folder))
        .singleElement()
        .asString()
        .matches("cancelled: Slurm job \\d+ was cancelled");
    Files.createFile(go);
    slurm(Cli.gpubench(folder)).run("fleet --resume", Fleets.latest(folder)).expect(0);
  }

  @Test
  void aJobThatSbatchTookWithoutSayingSoIsNeitherLostNorDoubled() throws Exception {
    Path calls = folder.resolve("calls");
    Path sbatch =
        Files.writeString(
            folder.resolve("sbatch"),
            "#!/bin/sh\n"
                + Needs.program("sbatch")
                + " \"$@\" >>"
                + calls
                + "; echo Socket timed out >&2; exit 1\n");
    assertThat(sbatch.toFile().setExecutable(true)).isTrue();
    slurm(Cli.gpubench(folder))
        .with("PATH", folder + ":" + System.getenv("PATH"))
        .run("fleet --slurm --bundle", Fleets.bundle(folder, Fleets.COPY))
        .expect(0);
    assertThat(calls).content().hasLineCount(1);
  }

  @Test
  void pendingFailedAndImpossibleJobsAreReportedAsSuch() throws Exception {
    Cli cli = slurm(Cli.gpubench(folder));
    String fleet =
        "fleet --slurm --bundle "
            + Fleets.bundle(
                folder, "echo \"gpubench: no device among $CUDA_VISIBLE_DEVICES\"; exit 2");
    assertThat(cli.run(fleet + " --gpu-type big --gpus 3").refusal())
        .contains("0 working nodes with gpu:big:3");
    assertThat(cli.run(fleet + " --partition closed --wait 1").expect(3).out())
        .contains("still pending", "PartitionDown");
    assertThat(slurm(new Cli(folder, "squeue")).run("-h -t pending").out()).isEmpty();
    assertThat(cli.run(fleet + " --gpus 0").expect(3).out())
        .containsPattern("failed .* no device among -1");
    assertThat(cli.run(fleet + " --sbatch=--constraint=none").expect(3).out())
        .contains("sbatch refuses the job", "Invalid feature");
  }

  private static Cli slurm(Cli cli) {
    return cli.with("SLURM_CONF", cluster.resolve("slurm.conf").toString());
  }
}
