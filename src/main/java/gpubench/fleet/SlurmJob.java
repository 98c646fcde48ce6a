package gpubench.fleet;

import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One run as a Slurm job, found by its name. It needs no accounting. Its folder lies on a disk that
 * the node shares.
 */
final class SlurmJob implements JobControl {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  // A shared disk may show a node's last files late.
  private static final int POLLS_FOR_LATE_FILES = 5;

  private static final int POLLS_WHILE_COMPLETING = 20;

  private final RemoteJob remote;
  private final Path folder;
  private final List<String> options;
  private final BooleanSupplier stopping;
  private final long born = System.nanoTime();
  private int latePolls;
  private int completingPolls;

  SlurmJob(RemoteJob remote, Path parent, List<String> options, BooleanSupplier stopping) {
    this.remote = remote;
    this.options = options;
    this.stopping = stopping;
    folder = parent.resolve("gpubench-fleet/jobs").resolve(remote.job());
  }

  @Override
  public void start(List<String> work) {
    if (!queued().isEmpty() || Files.exists(folder.resolve("run.pid"))) {
      return;
    }
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw new StoppedException(
          "cannot make " + folder, e, "Give --out a folder that is writable and has room");
    }
    // Slurm would expand these in the log's whole path.
    String log = folder.toString().matches("(?s).*[%\\\\].*") ? "/dev/null" : "slurm.log";
    LocalProgram sbatch =
        new LocalProgram(
            Stream.of(
                    // By default a job inherits the login node's ulimits, which CUDA cannot live
                    // in.
                    List.of("sbatch", "--propagate=NONE"),
                    options,
                    List.of(
                        "--job-name=" + name(),
                        "--chdir=" + folder,
                        "--output=" + log,
                        "--no-requeue"))
                .flatMap(List::stream)
                .toList());
    try (LocalProgram.Ended ended =
        sbatch.reading("#!/bin/sh\n" + remote.script("granted", work)).run()) {
      // A busy controller may take the job and still fail to say so.
      if (ended.status() != 0 && queued().isEmpty()) {
        throw ended.status() < 0
                || ended.errors().matches("(?si).*(timed out|unable to contact|temporarily).*")
            ? new Unreachable(ended.complaint(), Unreachable.UNTIL_THE_WAIT_ENDS)
            : new UnavailableException("sbatch refuses the job: " + ended.complaint());
      }
    }
  }

  @Override
  public News poll(boolean patiently) {
    if (patiently) {
      // A controller serves many users, so a long job is asked after less often.
      HostJob.pause(
          FIRST_PAUSE.plusNanos(Math.min(LONGEST_PAUSE.toNanos(), (System.nanoTime() - born) / 30)),
          stopping);
    }
    String queued = queued();
    RemoteJob.Answer answer = remote.poll(0);
    // An epilogue can hang for good, as on a card that is stuck. Only a job that was signalled is
    // worth a wait, for Slurm's reason.
    if (queued.contains("|COMPLETING|")
        && (!answer.one("exit").matches("|137|143")
            || ++completingPolls > POLLS_WHILE_COMPLETING)) {
      return news("", answer);
    }
    News news = news(queued, answer);
    boolean late =
        queued.contains("|COMPLETED|")
            && answer.one("exit").isEmpty()
            && ++latePolls <= POLLS_FOR_LATE_FILES;
    return late ? new News(HostStatus.State.RUNNING, "", answer) : news;
  }

  @Override
  public void stop() {
    ask("scancel", "--name=" + name());
  }

  /** Parses squeue's "id|state|reason", or reads the folder of a job that Slurm has forgotten. */
  static News news(String queued, RemoteJob.Answer answer) {
    String log = String.join("\n", answer.all("log"));
    List<String> fields =
        queued.isEmpty()
            ? List.of(
                "",
                log.contains("DUE TO TIME LIMIT")
                    ? "TIMEOUT"
                    : log.contains(" CANCELLED AT ")
                        ? "CANCELLED"
                        : log.isEmpty() && answer.one("exit").isEmpty() ? "" : "COMPLETED",
                "")
            : List.of(queued.split("\\|", 3));
    String job = ("Slurm job " + fields.getFirst()).strip();
    return switch (fields.get(1)) {
      case "" -> new News(HostStatus.State.WAITING, "", answer);
      case "PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD" ->
          new News(HostStatus.State.PENDING, job + ": " + fields.getLast(), answer);
      case "COMPLETED" -> new News(HostStatus.State.FETCHING, "", answer);
      case "FAILED" ->
          answer.one("exit").isEmpty()
              ? new News(
                  HostStatus.State.FAILED,
                  String.format(
                      "%s failed (%s). Check that the node sees the fleet's folder",
                      job, fields.getLast()),
                  answer)
              : new News(HostStatus.State.FETCHING, "", answer);
      case "TIMEOUT", "DEADLINE" ->
          new News(
              HostStatus.State.TIMED_OUT,
              job + " reached its time limit. Raise --deadline",
              answer);
      case "CANCELLED" -> new News(HostStatus.State.CANCELLED, job + " was cancelled", answer);
      case "OUT_OF_MEMORY" ->
          new News(
              HostStatus.State.FAILED,
              job + " ended as OUT_OF_MEMORY. Ask for more, as in --sbatch=--mem=32G",
              answer);
      case "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "REVOKED" ->
          new News(HostStatus.State.FAILED, job + " ended as " + fields.get(1), answer);
      default -> new News(HostStatus.State.RUNNING, "", answer);
    };
  }

  private String name() {
    return "gpubench-" + remote.job();
  }

  // By name, since asking by number is an error once the job is forgotten.
  private String queued() {
    return ask(
            "squeue",
            "--noheader",
            "--all",
            "--states=all",
            "--name=" + name(),
            "--sort=i",
            "--format=%i|%T|%r")
        .lines()
        .filter(line -> line.matches("\\d+\\|.*\\|.*"))
        .findFirst()
        .orElse("");
  }

  private String ask(String... command) {
    try (LocalProgram.Ended ended = SlurmCluster.tool(options, command).run()) {
      if (ended.status() != 0) {
        throw new Unreachable(ended.complaint(), Unreachable.UNTIL_THE_WAIT_ENDS);
      }
      return ended.text();
    }
  }
}
