package gpubench.run.process;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import gpubench.child.Bench;
import gpubench.child.Message;
import gpubench.child.Target;
import gpubench.child.TaskRunner;
import gpubench.child.task.DeviceTasks.Close;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.LoadPack;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.child.task.Task;
import gpubench.child.task.Tune;
import gpubench.child.task.Tune.TuningState;
import gpubench.child.task.WorkerTasks.Adopt;
import gpubench.device.CardFault;
import gpubench.device.DriverStatus;
import gpubench.device.LaunchFailure;
import gpubench.results.GateResult;
import gpubench.run.process.ChildStarter.Child;
import gpubench.system.Awaited;
import gpubench.system.OptionalParts;
import gpubench.system.Patience;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import gpubench.system.error.Limits;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parent's end of the conversation with a child. It sends each task, passes on the child's
 * progress, and holds it to the deadlines that it announces. A crash or a hang becomes an exception
 * that names the likely cause. If the child was lost inside an optional part, such as NVML, a new
 * child takes over without that part and the task runs again.
 */
public final class SupervisedChild implements Bench {
  // The time for starting a driver. From then on the child says how long each wait may last.
  private static final Duration FIRST_PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final int SLOW_CALL_FACTOR = 4;
  // A place in the source, as clang ("k.cl:3:1: ") and NVIDIA ("k.cu(3): error") write it.
  private static final Pattern ERROR_IN_THE_SOURCE =
      Pattern.compile("error: .*:\\d+:\\d+: |:\\d+:\\d+: error|\\(\\d+\\): error");

  /** A child that let its deadline pass. */
  public static final class Hang extends StoppedException {
    private final Awaited awaited;

    private Hang(Awaited awaited, String message) {
      super(message);
      this.awaited = awaited;
    }
  }

  /**
   * Whether the error is a crash or a hang of a launch, for which a kernel or the device is to
   * blame.
   */
  public static boolean isOfALaunch(BenchException error) {
    return error instanceof LaunchFailure
        || (error instanceof Hang hang && hang.awaited == Awaited.LAUNCH);
  }

  /** A child that hung or died inside an optional part. */
  private static final class LostInside extends StoppedException {
    private final String part;

    private LostInside(String part, String how) {
      super(part + " " + how);
      this.part = part;
    }
  }

  private final ChildStarter starter;
  private final Target target;
  private final Supplier<Child> newChild;
  private final Progress progress;
  private final Duration longestWait;
  private final Duration forAnOptionalPart = Patience.forAnOptionalPart();
  // The tasks that bring a new child to this one's state. No measurement is among them.
  private final List<Task<?>> setup = new ArrayList<>();
  private final List<String> partsEntered = new ArrayList<>();
  private Child child;
  private Duration patience = FIRST_PATIENCE;
  private Awaited awaited = Awaited.DRIVER;
  private String faultHint = "";

  // False once the child cannot be trusted to answer, and so is not asked to close the device.
  private boolean answering = true;

  SupervisedChild(
      ChildStarter starter,
      Target target,
      Supplier<Child> newChild,
      Duration longestWait,
      Progress progress) {
    this.target = target;
    this.starter = starter;
    this.newChild = newChild;
    this.longestWait = longestWait;
    this.progress = progress;
    child = greetedChild();
  }

  @Override
  public <T> T call(Task<T> task, Consumer<T> soFar) {
    try {
      T result = callOnce(task, soFar);
      rememberIfSetup(task, result);
      return result;
    } catch (LostInside lost) {
      // Once a device is open, the only part that a new child can do without is NVML.
      boolean dispensable = lost.part.equals(OptionalParts.NVML) || setup.isEmpty();
      if (task instanceof Close || !dispensable) {
        throw lost;
      }
      if (starter.whyLeftOutByPart.putIfAbsent(lost.part, lost.getMessage()) == null) {
        progress.note("warning: " + lost.getMessage() + ", so gpubench goes on without it.");
      }
      restart();
      return call(task, soFar);
    }
  }

  @Override
  public Checkpoint checkpoint() {
    List<Task<?>> earlier = List.copyOf(setup);
    return () -> {
      // Packs that were loaded since then stay, so that their handles remain valid.
      setup.removeIf(task -> !(task instanceof LoadPack) || earlier.contains(task));
      setup.addAll(0, earlier);
      restart();
    };
  }

  private void rememberIfSetup(Task<?> task, Object result) {
    if (result instanceof GateResult gate && !gate.ok()) {
      return;
    }
    switch (task) {
      case Open _, Task.PackSetup _ -> setup.add(task);
      case Tune tune -> {
        setup.add(new Build(tune.pack(), tune.role(), ((TuningState) result).soFar().winner()));
        setup.add(new GateKernel(tune.pack(), tune.role()));
      }
      case ReleasePack(PackHandle pack, _) -> forget(pack);
      case Adopt(PackHandle pack) -> forget(pack);
      default -> {}
    }
  }

  private void forget(PackHandle pack) {
    setup.removeIf(task -> task instanceof Task.PackSetup step && step.pack().equals(pack));
  }

  private Child greetedChild() {
    Child started = newChild.get();
    started.send(new TaskRunner.Greeting(target, starter.whyLeftOutByPart));
    return started;
  }

  private void restart() {
    child.close();
    partsEntered.clear();
    patience = FIRST_PATIENCE;
    awaited = Awaited.DRIVER;
    faultHint = "";
    child = greetedChild();
    for (Task<?> task : setup) {
      if (callOnce(task, _ -> {}) instanceof GateResult gate && !gate.ok()) {
        throw new WrongResultsException(
            "a kernel that had passed the gate fails it in a new process (%s). Suspect the card's"
                + " memory and clocks, or a race in the kernel.",
            gate.firstFailure().orElseThrow());
      }
    }
  }

  private <T> T callOnce(Task<T> task, Consumer<T> soFar) {
    JavaType type = Json.typeArgument(task.getClass(), Task.class);
    answering = false;
    child.send(TaskRunner.Call.of(task));
    long silentNanos = 0;
    long insideNanos = 0;
    Duration insideLimit = forAnOptionalPart;
    // Inside an optional part, that part's deadline holds in place of the usual one.
    while (silentNanos < allowed().toNanos() || insideNanos > POLL.toNanos()) {
      long start = starter.clock.nanos();
      Message message = child.receive(POLL).orElse(null);
      // Capped, so that time spent suspended by Ctrl-Z does not count as a hang.
      long waited = Math.min(starter.clock.nanos() - start, 2 * POLL.toNanos());
      boolean suspended = message == null && child.isSuspended();
      silentNanos = suspended ? 0 : silentNanos + waited;
      insideNanos = suspended || partsEntered.isEmpty() ? 0 : insideNanos + waited;
      if (insideNanos > insideLimit.toNanos()) {
        throw new LostInside(partsEntered.getLast(), "hung for " + insideLimit.toSeconds() + " s");
      }
      switch (message) {
        case null -> {}
        case Message.Returned(JsonNode value) -> {
          answering = true;
          return Json.value(value, type);
        }
        case Message.Threw threw -> {
          answering = !(threw.error() instanceof StoppedException);
          throw explained(threw);
        }
        case Message.Ended() -> {
          ChildDeath death = child.awaitDeath();
          if (!partsEntered.isEmpty()) {
            throw new LostInside(partsEntered.getLast(), "crashed");
          }
          throw orTheTemporaryFolder(death.error(awaited, faultHint, Limits.ofThisProcess()));
        }
        case Message.Inside(String part, boolean entered, boolean slow) -> {
          insideNanos = 0;
          insideLimit = forAnOptionalPart.multipliedBy(entered && slow ? SLOW_CALL_FACTOR : 1);
          if (entered) {
            partsEntered.add(part);
          } else {
            partsEntered.remove(part);
          }
        }
        case Message.Suspect(String hint) -> faultHint = hint;
        case Message.Interim(JsonNode value) -> soFar.accept(Json.value(value, type));
        case Message.LogLine line -> relay(line);
        case Message.Deadline(Awaited next, int seconds) -> {
          awaited = next;
          silentNanos = 0;
          patience = Duration.ofSeconds(seconds);
        }
        case Message.Working(Progress.Activity activity) -> {
          silentNanos = 0;
          progress.working(activity);
        }
      }
    }
    String hint = awaited.isALaunch() ? (" " + faultHint).stripTrailing() : "";
    throw new Hang(awaited, awaited.hung(allowed().toSeconds()) + hint);
  }

  private Duration allowed() {
    return awaited.isALaunch() ? patience : Collections.min(List.of(patience, longestWait));
  }

  /** Makes the child's error, and names any trouble of the host that may lie behind it. */
  private BenchException explained(Message.Threw threw) {
    BenchException error = threw.error();
    DriverStatus.Cause cause = threw.cause();
    if (cause != null && cause.isTheCardOrHost()) {
      return new CardFault(threw.text());
    }
    if (cause != null && cause.isAKernel()) {
      return new LaunchFailure(threw.text());
    }
    if (error instanceof WrongResultsException
        || error instanceof BadInputException
        || (error instanceof CompileException
            && ERROR_IN_THE_SOURCE.matcher(threw.text()).find())) {
      return error;
    }
    Optional<String> limit = Limits.ofThisProcess().explain(threw.text());
    if (limit.isPresent()) {
      return error.withMessage(
          "the work on the device failed. %s It showed as: %s", limit.get(), threw.text());
    }
    return orTheTemporaryFolder(error);
  }

  // Compilers that cannot use their folder fail in many ways, few of which say so.
  private BenchException orTheTemporaryFolder(BenchException error) {
    Optional<String> fault = child.faultOfTheTemporaryFolder(error instanceof StoppedException);
    if (fault.isEmpty() || error instanceof CardFault) {
      return error;
    }
    return new StoppedException("%s It showed as: %s", fault.get(), error.getMessage());
  }

  /** A failure to tidy up costs no result, so it is only logged. Closing twice does no harm. */
  @Override
  public void close() {
    try (Child _ = child) {
      if (answering) {
        call(new Close());
      }
    } catch (BenchException e) {
      progress.detail("while closing the device: " + e.getMessage());
    }
    answering = false;
    Stream.generate(() -> child.receive(Duration.ZERO))
        .takeWhile(Optional::isPresent)
        .forEach(last -> relay(last.get()));
  }

  private void relay(Message message) {
    if (message instanceof Message.LogLine(String text, boolean logOnly)) {
      Consumer<String> log = logOnly ? progress::detail : progress::note;
      log.accept(text);
    }
  }
}
