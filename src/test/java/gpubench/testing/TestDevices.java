package gpubench.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.Task;
import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.run.process.ChildStarter;
import gpubench.system.Progress;
import gpubench.text.Json;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Made-up devices for unit tests, and a way to open a real device for integration tests. */
public final class TestDevices {
  private TestDevices() {}

  public static DeviceInfo info(Lane.Name lane, int index, String name, DeviceInfo.Kind kind) {
    boolean cuda = lane == Lane.Name.CUDA;
    return new DeviceInfo(
        lane,
        "panama",
        index,
        name,
        kind,
        "580.1",
        cuda ? "12.8" : "opencl",
        "sm_90",
        2,
        1024,
        64,
        null,
        null,
        false,
        false,
        List.of(cuda ? Feature.CUDA : Feature.OPENCL),
        cuda
            ? new DeviceInfo.CompilerInfo(
                "nvrtc", "12.8", "libnvrtc.so.12", "panama", "sm_90", "cubin")
            : null,
        List.of());
  }

  /** The device with one field of its JSON form replaced. */
  public static DeviceInfo with(DeviceInfo device, String field, Object value) {
    return Json.value(
        ((ObjectNode) Json.tree(device)).set(field, Json.tree(value)), DeviceInfo.class);
  }

  /**
   * Implements an interface from a map of method names to return values. A method that is not in
   * the map returns null, and a value that is an exception is thrown.
   */
  public static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, _) -> {
              if (answers.get(method.getName()) instanceof RuntimeException failure) {
                throw failure;
              }
              return answers.get(method.getName());
            }));
  }

  public static Bench firstOf(Lane.Name lane, BindingName binding) {
    return firstOf(lane, new Target(binding), silent());
  }

  public static Bench firstOf(Lane.Name lane, Target target, Progress progress) {
    Bench bench = ChildStarter.JVMS.start(target, ChildStarter.Caches.ON, progress);
    bench.call(
        new Open(
            bench.call(new ChooseDevices(new DeviceChoice(lane, List.of(0), false))).getFirst()));
    return bench;
  }

  public static Progress silent() {
    return noting(_ -> {});
  }

  public static Progress noting(Consumer<String> notes) {
    return noting(notes, _ -> {});
  }

  public static Progress noting(Consumer<String> notes, Consumer<String> details) {
    return new SilentProgress() {
      @Override
      public void note(String line) {
        notes.accept(line);
      }

      @Override
      public void detail(String line) {
        details.accept(line);
      }
    };
  }

  /** A bench that answers each task by its class. */
  public static Bench bench(Map<Class<?>, Object> answers) {
    return new Bench() {
      @Override
      @SuppressWarnings("unchecked")
      public <T> T call(Task<T> task, Consumer<T> soFar) {
        return (T) answers.get(task.getClass());
      }

      @Override
      public Checkpoint checkpoint() {
        return () -> {};
      }

      @Override
      public void close() {}
    };
  }
}
