package gpubench.child;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.child.kernel.Watchdog.Supervisor;
import gpubench.child.task.Task;
import gpubench.device.CardFault;
import gpubench.device.DriverException;
import gpubench.device.DriverStatus;
import gpubench.system.Awaited;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The child's end of the conversation with the parent. It runs each task on the {@link
 * DeviceContext}, and turns the task's progress, deadlines, result or error into messages.
 */
public final class TaskRunner implements Progress, Supervisor {
  private static final long REPORT_PERIOD_NANOS = 250_000_000;
  private static final long DEADLINE_PERIOD_NANOS = 1_000_000_000;

  /** The first line to a child. {@code leftOut} has the optional parts not to call, and why. */
  public record Greeting(Target target, Map<String, String> leftOut) {}

  /** Each later line to a child: a task, and the name of its class. */
  public record Call(String type, JsonNode fields) {
    public static Call of(Task<?> task) {
      return new Call(task.getClass().getName(), Json.tree(task));
    }
  }

  private final Consumer<Message> parent;
  private final DeviceContext context;
  private long nextReport;
  private long deadlineSentNanos;
  private Message.Deadline deadline = new Message.Deadline(Awaited.DRIVER, 0);
  private volatile String faultHint = "";

  public TaskRunner(Target target, DeviceContext.Platform platform, Consumer<Message> parent) {
    this.parent = parent;
    context = new DeviceContext(target, platform, this);
    nextReport = platform.clock().nanos();
  }

  public void answer(Call call) {
    nextReport -= REPORT_PERIOD_NANOS;
    suspect("");
    Message answer;
    try {
      Task<?> task = Json.value(call.fields(), Class.forName(call.type()).asSubclass(Task.class));
      answer = new Message.Returned(Json.tree(task.run(context)));
    } catch (ClassNotFoundException | RuntimeException | Error e) {
      answer = failure(BenchException.from(e));
    }
    parent.accept(answer);
  }

  /** Adds what only the child knows about a driver's error: a lost card, or the running kernel. */
  private Message failure(BenchException error) {
    if (!(error instanceof DriverException failed)) {
      return Message.Threw.of(error, error instanceof CardFault ? DriverStatus.Cause.CARD : null);
    }
    DriverStatus status = failed.status();
    if (context.isOpen() && (status.blamesAKernel() || status.cause() == DriverStatus.Cause.CARD)) {
      Optional<String> lost = context.cuda.adviceIfLost(context.deviceInfo());
      if (lost.isPresent()) {
        return Message.Threw.of(
            failed.withMessage(failed.messageWith(lost.get())), DriverStatus.Cause.CARD);
      }
    }
    boolean hasHint = status.cause() == DriverStatus.Cause.BAD_ACCESS && !faultHint.isEmpty();
    String text = hasHint ? failed.messageWith(faultHint) : failed.getMessage();
    return Message.Threw.of(failed.withMessage(text), status.cause());
  }

  void report(Object soFar) {
    parent.accept(new Message.Interim(Json.tree(soFar)));
  }

  @Override
  public void note(String line) {
    parent.accept(new Message.LogLine(line, false));
  }

  @Override
  public void detail(String line) {
    parent.accept(new Message.LogLine(line, true));
  }

  @Override
  public void working(Activity activity) {
    long now = context.clock.nanos();
    if (now - nextReport >= 0) {
      nextReport = now + REPORT_PERIOD_NANOS;
      parent.accept(new Message.Working(activity));
    }
  }

  /**
   * An unchanged deadline is sent again from time to time. Otherwise the parent would take a long
   * series of short launches for one launch that hangs.
   */
  @Override
  public void expect(Awaited awaited, int withinSeconds) {
    Message.Deadline next = new Message.Deadline(awaited, withinSeconds);
    long now = context.clock.nanos();
    if (!next.equals(deadline) || now - deadlineSentNanos >= DEADLINE_PERIOD_NANOS) {
      deadline = next;
      deadlineSentNanos = now;
      parent.accept(next);
    }
  }

  @Override
  public void suspect(String hint) {
    if (!hint.equals(faultHint)) {
      faultHint = hint;
      parent.accept(new Message.Suspect(hint));
    }
  }
}
