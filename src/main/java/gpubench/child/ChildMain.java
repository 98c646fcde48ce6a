package gpubench.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.child.binding.Binding;
import gpubench.child.binding.jni.JniBinding;
import gpubench.child.binding.panama.PanamaBinding;
import gpubench.child.cuda.CudaLane;
import gpubench.child.kernel.Supervisor;
import gpubench.child.opencl.OpenClLane;
import gpubench.child.sensors.Sensors;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.Target;
import gpubench.device.BindingName;
import gpubench.device.CardFault;
import gpubench.device.DriverException;
import gpubench.device.DriverStatus;
import gpubench.device.Installations;
import gpubench.run.process.ChildCommand;
import gpubench.system.Awaited;
import gpubench.system.Folders;
import gpubench.system.OptionalParts;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The child JVM: reads a greeting, then answers calls until its input ends. */
public final class ChildMain implements Progress, Supervisor {
  private static final long REPORT_NANOS = 250_000_000;

  private final PrintStream out =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
  private long lastReport = System.nanoTime() - REPORT_NANOS;

  private Message.Deadline patience = new Message.Deadline(Awaited.DRIVER, 0);

  private volatile String suspect = "";

  private ChildMain() {}

  static void main() throws JsonProcessingException, InterruptedException {
    Binding panama = new PanamaBinding();
    // In a session of its own, no signal from the terminal reaches a driver's handlers.
    panama.libc().setsid();
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    Thread.ofPlatform().daemon().start(() -> readUntilParentIsGone(lines));
    ChildMain child = new ChildMain();
    Greeting greeting = Json.value(Json.parse(lines.take()), Greeting.class);
    Target target = greeting.target();
    OptionalParts.watch(
        greeting.leftOut(),
        (part, entered, slow) -> child.send(new Message.Inside(part, entered, slow)));
    Binding binding = target.binding() == BindingName.JNI ? new JniBinding(panama) : panama;
    Installations installations = Installations.ofThisMachine();
    DeviceContext context =
        new DeviceContext(
            target,
            new CudaLane(binding, installations, target.cudaArchitecture()),
            new OpenClLane(binding, installations),
            device -> Sensors.of(device, binding::nvml, installations.root()),
            child,
            child,
            soFar -> child.send(new Message.Interim(Json.tree(soFar))));
    // Every call runs on this one thread, because a CUDA context belongs to its thread.
    while (true) {
      child.send(child.answer(context, Json.value(Json.parse(lines.take()), Call.class)));
    }
  }

  // Its own thread, so that a child stuck in a driver still ends with its parent.
  private static void readUntilParentIsGone(BlockingQueue<String> lines) {
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(lines::add);
    } finally {
      tidyUpAndHalt();
    }
  }

  // A parent that was killed outright cannot do this.
  private static void tidyUpAndHalt() {
    try {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      String scratch = System.getProperty(ChildCommand.SCRATCH_PROPERTY);
      // A compiler that is still at work may add a file while the folder is being emptied.
      for (int tries = 0;
          scratch != null && tries < 10 && Files.exists(Path.of(scratch));
          tries++) {
        Folders.discard(Path.of(scratch));
      }
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private Message answer(DeviceContext context, Call call) {
    lastReport -= REPORT_NANOS;
    suspect("");
    try {
      return new Message.Returned(Json.tree(call.task().run(context)));
    } catch (ClassNotFoundException | RuntimeException | Error e) {
      return threw(e, context);
    }
  }

  private Message threw(Throwable thrown, DeviceContext context) {
    BenchException error = BenchException.from(thrown);
    if (!(error instanceof DriverException failed)) {
      DriverStatus.Cause cause = error instanceof CardFault ? DriverStatus.Cause.CARD : null;
      return Message.Threw.of(error, cause);
    }
    DriverStatus status = failed.status();
    if (status.blamesAKernel() || status.cause() == DriverStatus.Cause.CARD) {
      Optional<String> lost = context.openedDevice().flatMap(context.cuda::adviceIfLost);
      if (lost.isPresent()) {
        return Message.Threw.of(
            failed.withMessage(failed.messageWith(lost.get())), DriverStatus.Cause.CARD);
      }
    }
    boolean namesTheKernel = status.cause() == DriverStatus.Cause.BAD_ACCESS && !suspect.isEmpty();
    String text = namesTheKernel ? failed.messageWith(suspect) : failed.getMessage();
    return Message.Threw.of(failed.withMessage(text), status.cause());
  }

  @Override
  public void note(String line) {
    send(new Message.Said(line, false));
  }

  @Override
  public void detail(String line) {
    send(new Message.Said(line, true));
  }

  /** These reports also tell the parent that the device has not hung. */
  @Override
  public void working(Activity activity) {
    if (System.nanoTime() - lastReport >= REPORT_NANOS) {
      lastReport = System.nanoTime();
      send(new Message.Working(activity));
    }
  }

  @Override
  public void expect(Awaited awaited, int withinSeconds) {
    Message.Deadline next = new Message.Deadline(awaited, withinSeconds);
    if (!next.equals(patience)) {
      patience = next;
      send(next);
    }
  }

  @Override
  public void suspect(String sentence) {
    if (!sentence.equals(suspect)) {
      suspect = sentence;
      send(new Message.Suspect(sentence));
    }
  }

  private void send(Message message) {
    out.writeBytes(message.toLine().getBytes(UTF_8));
  }
}
