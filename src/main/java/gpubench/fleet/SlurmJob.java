package gpubench.fleet;

import gpubench.fleet.HostStatus.Standing;
import gpubench.fleet.HostStatus.State;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Runs one job through Slurm. It uses only sbatch, squeue and scancel, so the cluster needs no
 * accounting. The job's folder lies on a disk that the node shares with this machine.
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
      throw new StoppedException("cannot make " + folder, e, "Give --out another folder");
    }
    // Slurm would expand a % or a backslash anywhere in the log's path.
    String log = folder.toString().matches("(?s).*[%\\\\].*") ? "/dev/null" : "slurm.log";
    // By default a job inherits the login node's ulimits, which are often too tight for CUDA.
    LocalProgram sbatch =
        LocalProgram.of("sbatch", "--propagate=NONE")
            .withArguments(options)
            .withArguments(
                List.of(
                    "--job-name=" + name(), "--chdir=" + folder, "--output=" + log, "--no-requeue"))
            .reading("#!/bin/sh\n" + remote.script("granted", work));
    try (LocalProgram.Ended ended = sbatch.run()) {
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
  public News poll(boolean wait) {
    if (wait) {
      // A controller serves many users, so a long job is asked after less often.
      long extraNanos = Math.min(LONGEST_PAUSE.toNanos(), (System.nanoTime() - born) / 30);
      HostJob.pause(FIRST_PAUSE.plusNanos(extraNanos), stopping);
    }
    String queued = queued();
    RemoteJob.Answer answer = remote.poll(false).answer();
    // Slurm's epilogue can hang for good, as on a card that is stuck, so COMPLETING counts as
    // ended. Only a job that was killed by a signal is waited for, to learn Slurm's reason.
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
    return late ? new News(State.RUNNING, "", answer) : news;
  }

  @Override
  public void stop() {
    ask("scancel");
  }

  /** Parses squeue's "id|state|reason", or reads the folder of a job that Slurm has forgotten. */
  static News news(String queued, RemoteJob.Answer answer) {
    String[] fields = (queued.isEmpty() ? "|" + stateByLog(answer) + "|" : queued).split("\\|", 3);
    String job = ("Slurm job " + fields[0]).strip();
    String reason = fields[2];
    String unseen = job + " failed (" + reason + "). Check that the node sees the fleet's folder";
    Standing standing =
        switch (fields[1]) {
          case "" -> State.WAITING.because("");
          case "PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD" ->
              State.PENDING.because(job + ": " + reason);
          case "COMPLETED" -> State.FETCHING.because("");
          case "FAILED" ->
              answer.one("exit").isEmpty()
                  ? State.FAILED.because(unseen)
                  : State.FETCHING.because("");
          case "TIMEOUT", "DEADLINE" ->
              State.TIMED_OUT.because(job + " reached its time limit. Raise --deadline");
          case "CANCELLED" -> State.CANCELLED.because(job + " was cancelled");
          case "OUT_OF_MEMORY" ->
              State.FAILED.because(
                  job + " ended as OUT_OF_MEMORY. Ask for more, as in --sbatch=--mem=32G");
          case "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "REVOKED" ->
              State.FAILED.because(job + " ended as " + fields[1]);
          default -> State.RUNNING.because("");
        };
    return new News(standing.state(), standing.reason(), answer);
  }

  /** Returns the state that squeue would have shown, or "" if the job has left no trace. */
  private static String stateByLog(RemoteJob.Answer answer) {
    String log = String.join("\n", answer.all("log"));
    if (log.contains("DUE TO TIME LIMIT")) {
      return "TIMEOUT";
    }
    if (log.contains(" CANCELLED AT ")) {
      return "CANCELLED";
    }
    return log.isEmpty() && answer.one("exit").isEmpty() ? "" : "COMPLETED";
  }

  private String name() {
    return "gpubench-" + remote.job();
  }

  /** Returns the job's line from squeue, or "" if it is not listed. */
  private String queued() {
    String lines =
        ask("squeue", "--noheader", "--all", "--states=all", "--sort=i", "--format=%i|%T|%r");
    return lines.lines().filter(line -> line.matches("\\d+\\|.*\\|.*")).findFirst().orElse("");
  }

  /**
   * Selects the job by its name, since asking by number is an error once Slurm has forgotten it.
   */
  private String ask(String... command) {
    LocalProgram program =
        SlurmRequest.command(options, command).withArguments(List.of("--name=" + name()));
    try (LocalProgram.Ended ended = program.run()) {
      if (ended.status() != 0) {
        throw new Unreachable(ended.complaint(), Unreachable.UNTIL_THE_WAIT_ENDS);
      }
      return ended.text();
    }
  }
}
