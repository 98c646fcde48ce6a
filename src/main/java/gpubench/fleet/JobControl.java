package gpubench.fleet;

import java.util.List;

/**
 * What starts and stops one job: its host's shell, or Slurm. Any call may throw {@link
 * Unreachable}, and may then be repeated.
 */
interface JobControl {
  /**
   * How a job stands: WAITING where there is no trace of it, PENDING, RUNNING, or once it is over
   * FETCHING, unless the engine knows of a worse end. {@code answer} is its folder's.
   */
  record News(HostStatus.State state, String reason, RemoteJob.Answer answer) {}

  /** Takes the arguments of host.sh's work. Does nothing where the job has been started. */
  void start(List<String> work);

  /** Waits a few seconds for the end first, if asked to. */
  News poll(boolean patiently);

  void stop();

  /** A run that a host keeps going by itself. */
  record Detached(RemoteJob remote) implements JobControl {
    private static final int POLL_SECONDS = 3;

    @Override
    public void start(List<String> work) {
      remote.start(work);
    }

    @Override
    public News poll(boolean patiently) {
      RemoteJob.Answer answer = remote.poll(patiently ? POLL_SECONDS : 0);
      return new News(
          switch (answer.one("state")) {
            case "running" -> HostStatus.State.RUNNING;
            case "ended" -> HostStatus.State.FETCHING;
            default -> HostStatus.State.WAITING;
          },
          "",
          answer);
    }

    @Override
    public void stop() {
      remote.stop();
    }
  }
}
