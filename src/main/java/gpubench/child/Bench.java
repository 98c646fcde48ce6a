package gpubench.child;

import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.LoadPack;
import gpubench.child.task.Task;
import gpubench.device.CardFault;
import gpubench.pack.Pack;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.RefusalException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The parent's way to use a device. Drivers crash, hang and take over signals, so the parent never
 * calls one. It sends tasks to a bench, which runs them one at a time in a child JVM, and turns a
 * crash or a hang there into an exception. {@code ChildStarter} makes benches.
 *
 * <pre>{@code
 * try (Bench bench = starter.start(target, Caches.ON, progress)) {
 *   bench.call(new Open(bench.call(new ChooseDevices(choice)).getFirst()));
 *   PackHandle handle = bench.load(pack);
 *   GateResult gate = bench.call(new BuildAndGate(handle, Variant.DEFAULT));
 *   bench.call(new ReleasePack(handle));
 * }
 * }</pre>
 */
public interface Bench extends AutoCloseable {
  /** Runs the task. {@code soFar} gets each interim result that the task reports. */
  <T> T call(Task<T> task, Consumer<T> soFar);

  default <T> T call(Task<T> task) {
    return call(task, _ -> {});
  }

  /** Sends a pack to the child, which needs an open device. The pack takes no device memory yet. */
  default PackHandle load(Pack pack) {
    return load(pack, null);
  }

  /** Loads a pack that shares the tables of the {@code sibling}, if they have the same dataset. */
  default PackHandle load(Pack pack, @Nullable PackHandle sibling) {
    PackHandle handle = PackHandle.next();
    call(new LoadPack(handle, pack, sibling));
    return handle;
  }

  /**
   * The open device, and the kernels that have been built, gated and tuned on it so far. A command
   * takes one before work that it can do without, and calls {@link #recoverFrom} if that fails.
   */
  interface Checkpoint {
    /** Replaces the child with a new one that has those kernels. Every handle stays valid. */
    void restart();

    /**
     * Makes the bench usable again. A crash, a hang or a broken reference leaves the child useless,
     * so a new one takes over. It passes the gate again, which shows that the device is still
     * sound. Throws if the error ends the run, or if the new child fails.
     */
    default void recoverFrom(BenchException error, Progress progress) {
      if (endsTheRun(error)) {
        throw error;
      }
      // A refusal, such as a compile error or a lack of memory, leaves the child usable.
      if (error instanceof RefusalException) {
        return;
      }
      progress.detail("starting a new process for the device after: " + error.getMessage());
      try {
        restart();
      } catch (BenchException again) {
        if (endsTheRun(again)) {
          throw again;
        }
        throw new StoppedException(
            "%s A new process could not take over: %s", error.firstLine(), again.getMessage());
      }
    }
  }

  /** Whether the error casts doubt on every figure: wrong hashes, or a fault of the card itself. */
  static boolean endsTheRun(BenchException error) {
    return error instanceof WrongResultsException || error instanceof CardFault;
  }

  Checkpoint checkpoint();

  @Override
  void close();
}
