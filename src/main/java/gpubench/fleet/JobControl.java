package gpubench.fleet;

import gpubench.fleet.HostStatus.State;
import gpubench.system.error.StoppedException;
import java.util.List;

/**
 * Starts, watches and stops one job. A {@link RemoteJob} does that by itself on a host that ssh
 * reaches, and a {@link SlurmJob} through Slurm.
 */
interface JobControl {
  /**
   * What a poll found.
   *
   * @param state WAITING if there is no trace of the job, PENDING or RUNNING while it goes on, and
   *     FETCHING once it has ended, unless Slurm tells of a worse end
   * @param answer what host.sh found in the job's folder
   */
  record News(State state, String reason, RemoteJob.Answer answer) {}

  /** A host or Slurm's controller did not answer. The call may be repeated, up to {@code tries}. */
  final class Unreachable extends StoppedException {
    static final int UNTIL_THE_WAIT_ENDS = Integer.MAX_VALUE;

    final int tries;

    Unreachable(String reason, int tries) {
      super(reason);
      this.tries = tries;
    }
  }

  /** Takes the arguments of host.sh's verb "work". Does nothing if the job has been started. */
  void start(List<String> work);

  /** With {@code wait}, first waits a few seconds for the job to end. */
  News poll(boolean wait);

  void stop();
}
