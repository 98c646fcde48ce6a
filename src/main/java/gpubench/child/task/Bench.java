package gpubench.child.task;

import java.util.function.Consumer;

/** Runs tasks where the native code is. */
public interface Bench extends AutoCloseable {
  /** {@code soFar} gets what the task passes to {@link DeviceContext#report}. */
  <T> T call(Task<T> task, Consumer<T> soFar);

  default <T> T call(Task<T> task) {
    return call(task, _ -> {});
  }

  /** The open device and the kernels that have been built, gated and tuned on it so far. */
  interface Checkpoint {
    /** Replaces the child process with a new one that has those kernels and no later ones. */
    void restart();
  }

  Checkpoint checkpoint();

  @Override
  void close();
}
