package gpubench.task;

import java.util.function.Consumer;

/** Runs tasks where the native code is. */
public interface Bench extends AutoCloseable {
  /** {@code soFar} gets what the task passes to {@link DeviceContext#report}. */
  <T> T call(Task<T> task, Consumer<T> soFar);

  default <T> T call(Task<T> task) {
    return call(task, _ -> {});
  }

  @Override
  void close();
}
