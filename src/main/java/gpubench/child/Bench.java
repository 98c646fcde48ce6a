package gpubench.child;

import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.LoadPack;
import gpubench.child.task.Task;
import gpubench.pack.Pack;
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

  /** The open device, and the kernels that have been built, gated and tuned on it so far. */
  interface Checkpoint {
    /** Replaces the child with a new one that has those kernels. Every handle stays valid. */
    void restart();
  }

  Checkpoint checkpoint();

  @Override
  void close();
}
