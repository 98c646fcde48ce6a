package gpubench.child;

import static java.util.Objects.requireNonNull;

import gpubench.child.cuda.CudaLane;
import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.Watchdog;
import gpubench.child.kernel.Watchdog.Supervisor;
import gpubench.child.sensors.Monitor;
import gpubench.child.sensors.Recording;
import gpubench.child.sensors.Sensors;
import gpubench.child.task.PackHandle;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Role;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the child keeps from one task to the next: the lanes, the open device, the packs that are
 * loaded on it, and which of their kernels have passed the gate. Every {@link Task} gets this
 * object, and finds its pack with {@code context.loaded(handle)}.
 */
public final class DeviceContext {
  /** State that a group of tasks keeps for itself. It is closed before the device. */
  public interface Kept {
    default void close() {}
  }

  /** What the child runs on: the real drivers, sensors and clock, or simulated ones in a test. */
  public record Platform(
      CudaLane cuda,
      Lane openCl,
      Function<DeviceInfo, Optional<Sensors>> sensors,
      HostClock clock) {}

  public final Target target;
  public final CudaLane cuda;
  public final Lane openCl;
  public final HostClock clock;
  public final Progress progress;
  public final Supervisor supervisor;
  private final Function<DeviceInfo, Optional<Sensors>> sensorsOf;
  private final TaskRunner runner;
  private final Map<DeviceInfo, Optional<Monitor>> monitors = new HashMap<>();
  private final Map<PackHandle, LoadedPack> packs = new HashMap<>();
  private final Map<HashKernel, Gate.Verified> verified = new HashMap<>();
  private final Map<Class<?>, Kept> kept = new LinkedHashMap<>();
  private @Nullable OpenDevice device;

  DeviceContext(Target target, Platform platform, TaskRunner runner) {
    this.target = target;
    this.runner = runner;
    cuda = platform.cuda();
    openCl = platform.openCl();
    clock = platform.clock();
    sensorsOf = platform.sensors();
    progress = runner;
    supervisor = runner;
  }

  public Lane lane(Lane.Name name) {
    return name == Lane.Name.CUDA ? cuda : openCl;
  }

  public void open(DeviceInfo info) {
    Device opened = lane(info.lane()).open(info);
    device = new OpenDevice(opened, progress, supervisor, new SplittableRandom(), clock);
  }

  public OpenDevice device() {
    return requireNonNull(device, "no device is open");
  }

  public DeviceInfo deviceInfo() {
    return device().device.info();
  }

  boolean isOpen() {
    return device != null;
  }

  /** Sends the parent an interim result of the running task. Any thread may call this. */
  public void report(Object soFar) {
    runner.report(soFar);
  }

  /** Returns the one instance of that state, which is made at the first call. */
  public <S extends Kept> S kept(Class<S> type, Supplier<S> make) {
    return type.cast(kept.computeIfAbsent(type, _ -> make.get()));
  }

  /** Loads a pack. It shares the tables of the sibling, if that is loaded and has its dataset. */
  public void load(PackHandle handle, Pack pack, @Nullable PackHandle sibling) {
    LoadedPack other = packs.get(sibling);
    if (other != null && other.pack.sharesDatasetWith(pack)) {
      packs.put(handle, new LoadedPack(other, pack));
    } else {
      packs.put(handle, new LoadedPack(device(), pack, target.shape()));
    }
  }

  public LoadedPack loaded(PackHandle handle) {
    return requireNonNull(packs.get(handle), "the pack is not loaded");
  }

  /** Ends the handle. The caller takes the pack over, and must close it. */
  public LoadedPack take(PackHandle handle) {
    LoadedPack loaded = loaded(handle);
    packs.remove(handle);
    verified.keySet().removeIf(kernel -> kernel.loaded.equals(loaded));
    return loaded;
  }

  public Gate.Verified verified(PackHandle handle, Role role) {
    LoadedPack loaded = loaded(handle);
    return requireNonNull(
        verified.get(loaded.kernel(role)),
        () -> loaded.pack.title(role) + " has not passed the gate");
  }

  /** Returns the pack's kernel for that role, if it has been built and has passed the gate. */
  public Optional<Gate.Verified> ifVerified(PackHandle handle, Role role) {
    LoadedPack loaded = loaded(handle);
    return loaded.programs().containsKey(role)
        ? Optional.ofNullable(verified.get(loaded.kernel(role)))
        : Optional.empty();
  }

  /** Records whether a kernel has passed the gate, and so may be timed. */
  public void noteVerdict(HashKernel kernel, Optional<Gate.Verified> passed) {
    verified.compute(kernel, (_, _) -> passed.orElse(null));
  }

  /** Returns a new recording of the open device's sensors. */
  public Recording startRecording() {
    Watchdog watchdog = device().watchdog;
    return new Recording(
        watchdog.awaitSensors(() -> monitor(deviceInfo())),
        card -> watchdog.awaitSensors(() -> card.read(true)));
  }

  /** Puts a question to the open device's sensors, if it has any. */
  public <T> Optional<T> askTheSensors(Function<Sensors, Optional<T>> question) {
    return device()
        .watchdog
        .awaitSensors(() -> monitor(deviceInfo()).flatMap(card -> question.apply(card.sensors)));
  }

  public Optional<Monitor> monitor(DeviceInfo of) {
    return monitors.computeIfAbsent(of, _ -> sensorsOf.apply(of).map(Monitor::new));
  }

  public void close() {
    if (device != null) {
      kept.values().forEach(Kept::close);
      packs.values().forEach(LoadedPack::close);
      device.close();
      device.device.close();
    }
  }
}
