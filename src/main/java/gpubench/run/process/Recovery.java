package gpubench.run.process;

import gpubench.child.Bench;
import gpubench.device.CardFault;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.RefusalException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;

/**
 * Lets a command go on after work that it can do without has failed. A crash, a hang or a broken
 * reference leaves the child process useless, so a new child is brought to the state that the old
 * one had when this object was made. The new child passes the gate again, which shows that the
 * device is still sound.
 *
 * <pre>{@code
 * Recovery recovery = new Recovery(bench, progress);
 * try {
 *   bench.call(optionalTask);
 * } catch (BenchException e) {
 *   recovery.recoverFrom(e); // Throws if the command cannot go on.
 * }
 * }</pre>
 */
public final class Recovery {
  private final Bench.Checkpoint checkpoint;
  private final Progress progress;

  public Recovery(Bench bench, Progress progress) {
    this.checkpoint = bench.checkpoint();
    this.progress = progress;
  }

  /** Whether the error casts doubt on every figure: wrong hashes, or a fault of the card itself. */
  public static boolean endsTheRun(BenchException error) {
    return error instanceof WrongResultsException || error instanceof CardFault;
  }

  /** Makes the bench usable again. Throws if the error ends the run, or if the new child fails. */
  public void recoverFrom(BenchException error) {
    if (endsTheRun(error)) {
      throw error;
    }
    // A refusal, such as a compile error or a lack of memory, leaves the child usable.
    if (error instanceof RefusalException) {
      return;
    }
    progress.detail("starting a new process for the device after: " + error.getMessage());
    try {
      checkpoint.restart();
    } catch (BenchException again) {
      if (endsTheRun(again)) {
        throw again;
      }
      throw new StoppedException(
          "%s A new process could not take over: %s", error.firstLine(), again.getMessage());
    }
  }
}
