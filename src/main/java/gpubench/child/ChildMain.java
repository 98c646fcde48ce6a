package gpubench.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.child.binding.Binding;
import gpubench.child.binding.JniBinding;
import gpubench.child.binding.PanamaBinding;
import gpubench.child.cuda.CudaLane;
import gpubench.child.opencl.OpenClLane;
import gpubench.child.sensors.Sensors;
import gpubench.device.BindingName;
import gpubench.device.Installations;
import gpubench.system.Folders;
import gpubench.system.HostClock;
import gpubench.system.OptionalParts;
import gpubench.text.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** The child JVM's entry point. It reads a greeting, then answers calls until its input ends. */
public final class ChildMain {
  /** The system property that names the child's own temporary folder. */
  public static final String SCRATCH_PROPERTY = "gpubench.scratch";

  private ChildMain() {}

  static void main() throws JsonProcessingException, InterruptedException {
    Binding panama = new PanamaBinding();
    // In a session of its own, no signal from the terminal reaches a driver's handlers.
    panama.libc().setsid();
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    Thread.ofPlatform().daemon().start(() -> readUntilParentIsGone(lines));
    PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    Consumer<Message> parent = message -> out.writeBytes(message.toLine().getBytes(UTF_8));

    // The first use of JSON is slow, so it comes while the parent is still reading its pack.
    Json.value(Json.tree(new Message.Ended()), Message.class);
    TaskRunner.Greeting greeting = Json.value(Json.parse(lines.take()), TaskRunner.Greeting.class);
    Target target = greeting.target();
    OptionalParts.watch(
        greeting.leftOut(),
        (part, entered, slow) -> parent.accept(new Message.Inside(part, entered, slow)));
    Binding binding = target.binding() == BindingName.JNI ? new JniBinding() : panama;
    Installations installations = Installations.ofThisMachine();
    DeviceContext.Platform platform =
        new DeviceContext.Platform(
            new CudaLane(binding, installations, target.cudaArchitecture(), target.compiler()),
            new OpenClLane(binding, installations),
            device -> Sensors.of(device, binding::nvml, installations.root()),
            HostClock.ofThisProcess());
    TaskRunner runner = new TaskRunner(target, platform, parent);
    // Every call runs on this one thread, because a CUDA context belongs to its thread.
    while (true) {
      runner.answer(Json.value(Json.parse(lines.take()), TaskRunner.Call.class));
    }
  }

  // This has its own thread, so that a child stuck in a driver still ends with its parent.
  private static void readUntilParentIsGone(BlockingQueue<String> lines) {
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(lines::add);
    } finally {
      tidyUpAndHalt();
    }
  }

  // The child tidies up after itself, because a parent that was killed outright cannot.
  private static void tidyUpAndHalt() {
    try {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      String scratch = System.getProperty(SCRATCH_PROPERTY);
      // A compiler that is still at work may add a file while the folder is being emptied.
      for (int tries = 0; tries < 10 && scratch != null && new File(scratch).exists(); tries++) {
        Folders.discard(Path.of(scratch));
      }
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }
}
