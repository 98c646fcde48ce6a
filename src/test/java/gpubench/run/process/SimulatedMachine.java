package gpubench.run.process;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.Bench;
import gpubench.child.DeviceContext;
import gpubench.child.Message;
import gpubench.child.Target;
import gpubench.child.TaskRunner;
import gpubench.child.cuda.CudaBinding;
import gpubench.child.cuda.CudaLane;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.Task;
import gpubench.device.Argument;
import gpubench.device.BindingName;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.run.process.ChildStarter.Child;
import gpubench.system.Awaited;
import gpubench.system.OptionalParts;
import gpubench.system.Progress;
import gpubench.system.Words;
import gpubench.system.error.UnavailableException;
import gpubench.testing.FakeDevice;
import gpubench.testing.SimulatedClock;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/**
 * A machine whose children run in the test's own JVM, on {@link FakeDevice}s and simulated clocks.
 * Everything else is the real thing: tasks and results pass through JSON, and the parent keeps its
 * deadlines and restores a lost child. The devices are GPUs on the OpenCL lane, and hash tiny-mh.
 *
 * <pre>{@code
 * SimulatedMachine machine = new SimulatedMachine(1, folder);
 * machine.failOnceIn(TimeInline.class, Fault.CRASH);
 * new Benchmark(plan, machine.starter, progress).run();
 * }</pre>
 */
public final class SimulatedMachine {
  /** How a child is lost. */
  public enum Fault {
    /** It dies of SIGSEGV. */
    CRASH,
    /** It falls silent at the task's first launch. */
    HANG,
    /** It dies inside NVML. */
    CRASH_IN_NVML
  }

  public final SimulatedClock clock = new SimulatedClock();
  public final ChildStarter starter;
  public final List<DeviceInfo> devices = new ArrayList<>();

  /** Every task that any child was sent. */
  public final List<Task<?>> tasks = new CopyOnWriteArrayList<>();

  /** Every child that was started. */
  public final List<InProcessChild> children = new CopyOnWriteArrayList<>();

  /** Runs before each task, on the parent's thread. */
  public Consumer<Task<?>> beforeEachTask = _ -> {};

  /** Sets up each device as a child opens it. */
  public BiConsumer<DeviceInfo, FakeDevice> onOpening = (_, _) -> {};

  /** A child that hangs counts as suspended by a signal until the clock shows this time. */
  public long suspendedUntilNanos;

  private final Map<Class<?>, Fault> faults = new ConcurrentHashMap<>();

  /** The devices' lock files go into the folder. */
  public SimulatedMachine(int deviceCount, Path folder) {
    for (int i = 0; i < deviceCount; i++) {
      devices.add(TestDevices.info(Lane.Name.OPENCL, i, "Fake", DeviceInfo.Kind.GPU));
    }
    Map<String, String> environment = new HashMap<>(Map.of("GPUBENCH_LOCK_DIR", folder.toString()));
    starter = new ChildStarter((_, _) -> new InProcessChild(), clock, environment);
  }

  /** Saves another pack that the fake devices can hash: tiny-mh with a dataset of up to 4 MiB. */
  public static Path saveTinyOf(int datasetMib, Path folder) {
    Path pack = folder.resolve("small");
    TestPacks.make(
        pack,
        "warpmix",
        "--dataset-seed tiny --program-seed tiny --cache-mib 1 --dataset-mib " + datasetMib);
    return pack;
  }

  public void failOnceIn(Class<? extends Task<?>> task, Fault fault) {
    faults.put(task, fault);
  }

  /** Starts a child and opens the first device. */
  public Bench open(Progress progress) {
    Bench bench = starter.start(new Target(BindingName.PANAMA), ChildStarter.Caches.ON, progress);
    bench.call(new Open(devices.getFirst()));
    return bench;
  }

  public <T> List<T> tasks(Class<T> type) {
    return tasks.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Asserts that every child has ended, and that each which was not lost has freed everything. */
  public void assertNothingIsLeft() {
    assertThat(children).allMatch(child -> child.closed);
    assertThat(children)
        .filteredOn(child -> child.fault == null)
        .allMatch(child -> child.heldBytes() == 0 && child.device.openPrograms == 0);
  }

  /** Runs each task at once, on the thread that sends it. */
  public final class InProcessChild implements Child, Lane {
    public final FakeDevice device = new FakeDevice();

    /** The size of each buffer that was allocated, in order. */
    public final List<Long> allocations = new CopyOnWriteArrayList<>();

    public long peakBytes;
    public Map<String, String> leftOut;
    private final AtomicLong heldBytes = new AtomicLong();
    private final Queue<String> output = new ConcurrentLinkedQueue<>();
    private TaskRunner runner;
    private Fault fault;
    private boolean silent;
    private boolean closed;

    InProcessChild() {
      children.add(this);
    }

    public long heldBytes() {
      return heldBytes.get();
    }

    @Override
    public void send(Object request) {
      if (request instanceof TaskRunner.Greeting greeting) {
        leftOut = Map.copyOf(greeting.leftOut());
        runner = new TaskRunner(greeting.target(), platform(), this::print);
        return;
      }
      TaskRunner.Call call = (TaskRunner.Call) request;
      Task<?> task = read(call);
      tasks.add(task);
      beforeEachTask.accept(task);
      fault = faults.remove(task.getClass());
      if (fault == Fault.CRASH_IN_NVML) {
        print(new Message.Inside(OptionalParts.NVML, true, false));
      } else if (fault != Fault.CRASH) {
        long start = device.clock.nanos();
        runner.answer(call);
        clock.advance(silent ? 0 : device.clock.nanos() - start);
      }
    }

    @Override
    public Optional<Message> receive(Duration patience) {
      if (!output.isEmpty()) {
        return Optional.of(Message.fromLine(output.remove()));
      }
      if (!closed && fault != null && fault != Fault.HANG) {
        return Optional.of(new Message.Ended());
      }
      clock.sleep(patience);
      return Optional.empty();
    }

    @Override
    public ChildDeath awaitDeath() {
      return new ChildDeath(ChildDeath.SIGNAL_BASE + 11, false, List.of());
    }

    @Override
    public boolean isSuspended() {
      return clock.nanos() < suspendedUntilNanos;
    }

    @Override
    public Optional<String> faultOfTheTemporaryFolder(boolean childStopped) {
      return Optional.empty();
    }

    @Override
    public void close() {
      closed = true;
    }

    @Override
    public Listing list() {
      return Listing.of(devices);
    }

    @Override
    public List<Dependency> tools() {
      return List.of();
    }

    @Override
    public Device open(DeviceInfo info) {
      onOpening.accept(info, device);
      return overriding(
          Device.class,
          device,
          Map.of(
              "info",
              _ -> info,
              "allocate",
              values -> allocate((long) values[0]),
              "allocatedBytes",
              _ -> heldBytes(),
              "compile",
              values -> compile((Source) values[0])));
    }

    private Device.Buffer allocate(long bytes) {
      allocations.add(bytes);
      peakBytes = Math.max(peakBytes, heldBytes.addAndGet(bytes));
      Device.Buffer buffer = device.allocate(bytes);
      return overriding(
          Device.Buffer.class, buffer, Map.of("close", _ -> heldBytes.addAndGet(-bytes)));
    }

    private Device.Program compile(Source source) {
      Device.Program program = device.compile(source);
      Device.Kernel select = (_, arguments) -> selectHits(arguments);
      return source.text().contains("select_hits")
          ? overriding(Device.Program.class, program, Map.of("kernel", _ -> select))
          : program;
    }

    /** Does what the worker's kernel select_hits does, for hashes of one 64-bit word. */
    private Device.Launch selectHits(List<Argument> arguments) {
      IntFunction<Device.Buffer> buffer =
          i -> (Device.Buffer) ((Argument.DeviceBuffer) arguments.get(i)).handle();
      IntUnaryOperator number = i -> Words.of(((Argument.ByValue) arguments.get(i)).bytes())[0];
      long target = ByteBuffer.wrap(Words.bytes(buffer.apply(9).read(0, 2))).getLong();
      int found = buffer.apply(0).read(0, 1)[0];
      int first = number.applyAsInt(10);
      for (int place = first; place < first + number.applyAsInt(11); place++) {
        int[] halves = buffer.apply(3).read(8L * place, 2);
        long hash = (long) halves[1] << 32 | Integer.toUnsignedLong(halves[0]);
        if (Long.compareUnsigned(hash, target) <= 0 && found++ < number.applyAsInt(2)) {
          int[] entry = {
            number.applyAsInt(12) + place,
            Integer.reverseBytes(halves[1]),
            Integer.reverseBytes(halves[0])
          };
          buffer.apply(1).write(12L * (found - 1), Words.bytes(entry));
        }
      }
      buffer.apply(0).fill(found);
      return () -> 1000;
    }

    private void print(Message message) {
      if (!silent) {
        output.add(message.toLine().lines().toList().getLast());
      }
      silent |=
          fault == Fault.HANG
              && message instanceof Message.Deadline deadline
              && deadline.awaited() == Awaited.LAUNCH;
    }

    private DeviceContext.Platform platform() {
      CudaBinding noCuda =
          (CudaBinding)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {CudaBinding.class},
                  (_, _, _) -> {
                    throw new UnavailableException("this machine has no CUDA");
                  });
      CudaLane cuda = new CudaLane(noCuda, Installations.ofThisMachine(), null, null);
      return new DeviceContext.Platform(cuda, this, _ -> Optional.empty(), device.clock);
    }
  }

  private static Task<?> read(TaskRunner.Call call) {
    try {
      return Json.value(call.fields(), Class.forName(call.type()).asSubclass(Task.class));
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  /** Returns the object with the methods of those names replaced. */
  private static <T> T overriding(
      Class<T> type, T original, Map<String, Function<Object[], Object>> methods) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, values) -> {
              if (methods.containsKey(method.getName())) {
                return methods.get(method.getName()).apply(values);
              }
              try {
                return method.invoke(original, values);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
