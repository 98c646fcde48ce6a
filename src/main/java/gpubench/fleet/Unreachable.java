package gpubench.fleet;

import gpubench.system.error.StoppedException;

/** No answer from a host or from Slurm's controller, which is worth up to that many tries. */
final class Unreachable extends StoppedException {
  static final int UNTIL_THE_WAIT_ENDS = Integer.MAX_VALUE;

  final int tries;

  Unreachable(String reason, int tries) {
    super(reason);
    this.tries = tries;
  }
}
