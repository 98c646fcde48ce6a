package gpubench.fleet;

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
final class SlurmJob extends RemoteJob {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  // A shared disk may show a node's last files late.
  private static final int POLLS_FOR_LATE_FILES = 5;

  private static final int POLLS_WHILE_COMPLETING = 20;

  private final String name;
  private final Path folder;
  private final List<String> options;
  private final BooleanSupplier stopping;
  private final long born = System.nanoTime();
  private int latePolls;
  private int completingPolls;

  SlurmJob(Path parent, String job, List<String> options, BooleanSupplier stopping) {
    super(null, parent.toString(), job);
    name = "gpubench-" + job;
    this.options = options;
    this.stopping = stopping;
    folder = parent.resolve("gpubench-fleet/jobs").resolve(job);
  }

  @Override
  void start(List<String> work) {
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
            .with(options.toArray())
            .with("--job-name=" + name, "--chdir=" + folder, "--output=" + log, "--no-requeue")
            .reading("#!/bin/sh\n" + script("granted", work));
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
  News poll(boolean wait) {
    if (wait) {
      // A controller serves many users, so a long job is asked after less often.
      long extraNanos = Math.min(LONGEST_PAUSE.toNanos(), (System.nanoTime() - born) / 30);
      HostJob.pause(FIRST_PAUSE.plusNanos(extraNanos), stopping);
    }
    String queued = queued();
    Answer answer = super.poll(false).answer();
    // Slurm's epilogue can hang for good, as on a card that is stuck, so COMPLETING counts as
    // ended. Only a job that was killed by a signal is waited for, to learn Slurm's reason.
    if (queued.contains("|COMPLETING|")
        && (!answer.one("exit").matches("|137|143")
            || ++completingPolls > POLLS_WHILE_COMPLETING)) {
      return news("", answer);
    }
    boolean late =
        queued.contains("|COMPLETED|")
            && answer.one("exit").isEmpty()
            && ++latePolls <= POLLS_FOR_LATE_FILES;
    return late ? answer.means(State.RUNNING, "") : news(queued, answer);
  }

  @Override
  void stop() {
    ask("scancel");
  }

  /** Parses squeue's "id|state|reason", or reads the folder of a job that Slurm has forgotten. */
  static News news(String queued, Answer answer) {
    String[] fields = (queued.isEmpty() ? "|" + stateByLog(answer) + "|" : queued).split("\\|", 3);
    String job = ("Slurm job " + fields[0]).strip();
    String reason = fields[2];
    String unseen = job + " failed (" + reason + "). Check that the node sees the fleet's folder";
    News ended = answer.means(State.FETCHING, "");
    return switch (fields[1]) {
      case "" -> answer.means(State.WAITING, "");
      case "PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD" ->
          answer.means(State.PENDING, job + ": " + reason);
      case "COMPLETED" -> ended;
      case "FAILED" -> answer.one("exit").isEmpty() ? answer.means(State.FAILED, unseen) : ended;
      case "TIMEOUT", "DEADLINE" ->
          answer.means(State.TIMED_OUT, job + " reached its time limit. Raise --deadline");
      case "CANCELLED" -> answer.means(State.CANCELLED, job + " was cancelled");
      case "OUT_OF_MEMORY" ->
          answer.means(
              State.FAILED,
              job + " ended as OUT_OF_MEMORY. Ask for more, as in --sbatch=--mem=32G");
      case "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "REVOKED" ->
          answer.means(State.FAILED, job + " ended as " + fields[1]);
      default -> answer.means(State.RUNNING, "");
    };
  }

  /** Returns the state that squeue would have shown, or "" if the job has left no trace. */
  private static String stateByLog(Answer answer) {
    String log = String.join("\n", answer.all("log"));
    if (log.contains("DUE TO TIME LIMIT")) {
      return "TIMEOUT";
    }
    if (log.contains(" CANCELLED AT ")) {
      return "CANCELLED";
    }
    return log.isEmpty() && answer.one("exit").isEmpty() ? "" : "COMPLETED";
  }

  /** Returns the job's line from squeue, or "" if it is not listed. */
  private String queued() {
    String lines =
        ask("squeue", "--noheader", "--all", "--states=all", "--sort=i", "--format=%i|%T|%r");
    return lines.lines().filter(line -> line.matches("\\d+\\|.*\\|.*")).findFirst().orElse("");
  }

  /** Selects the job by name, since asking by number is an error once Slurm has forgotten it. */
  private String ask(String... command) {
    try (LocalProgram.Ended ended =
        SlurmRequest.command(options, command).with("--name=" + name).run()) {
      if (ended.status() != 0) {
        throw new Unreachable(ended.complaint(), Unreachable.UNTIL_THE_WAIT_ENDS);
      }
      return ended.text();
    }
  }
}
