package gpubench.child.task;

import static java.util.Objects.requireNonNull;

import gpubench.child.cuda.CudaLane;
import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.Supervisor;
import gpubench.child.kernel.Watchdog;
import gpubench.child.sensors.Monitor;
import gpubench.child.sensors.Recording;
import gpubench.child.sensors.Sensors;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What outlives a task in the child: the lanes, the open device and the packs on it. */
public final class DeviceContext {
  /** A task's own state, which is closed before the device. */
  public interface Kept {
    void close();
  }

  public final Target target;
  public final CudaLane cuda;
  public final Lane openCl;
  public final Progress progress;
  public final Supervisor supervisor;
  private final Function<DeviceInfo, Optional<Sensors>> sensorsOf;
  private final Consumer<Object> reports;
  private final Map<DeviceInfo, Optional<Monitor>> monitors = new HashMap<>();
  private final Map<Pack, LoadedPack> loadedPacks = new HashMap<>();
  private final Map<HashKernel, Gate.Verified> verified = new HashMap<>();
  private final Map<Class<?>, Kept> kept = new LinkedHashMap<>();
  private @Nullable OpenDevice device;
  private @Nullable LoadedPack keptTables;

  public DeviceContext(
      Target target,
      CudaLane cuda,
      Lane openCl,
      Function<DeviceInfo, Optional<Sensors>> sensorsOf,
      Progress progress,
      Supervisor supervisor,
      Consumer<Object> reports) {
    this.target = target;
    this.cuda = cuda;
    this.openCl = openCl;
    this.sensorsOf = sensorsOf;
    this.progress = progress;
    this.supervisor = supervisor;
    this.reports = reports;
  }

  public Lane lane(Lane.Name name) {
    return name == Lane.Name.CUDA ? cuda : openCl;
  }

  void open(DeviceInfo info) {
    device =
        new OpenDevice(
            lane(info.lane()).open(info),
            progress,
            supervisor,
            new SplittableRandom(),
            HostClock.ofThisProcess());
  }

  public OpenDevice device() {
    return requireNonNull(device, "no device is open");
  }

  public Optional<DeviceInfo> openedDevice() {
    return Optional.ofNullable(device).map(open -> open.device().info());
  }

  /** Gives the caller a result so far. Any thread may call this. */
  public void report(Object soFar) {
    reports.accept(soFar);
  }

  public <S extends Kept> S kept(Class<S> type, Supplier<S> make) {
    return type.cast(kept.computeIfAbsent(type, _ -> make.get()));
  }

  /** Frees the other packs' tables, since a rebuild takes a moment and two may not fit. */
  public LoadedPack loaded(Pack pack) {
    loadedPacks.values().stream()
        .filter(other -> !other.pack().equals(pack))
        .forEach(other -> other.setup().close());
    return loadedBesideOthers(pack);
  }

  LoadedPack loadedBesideOthers(Pack pack) {
    return loadedPacks.computeIfAbsent(
        pack,
        _ ->
            keptTables != null && keptTables.pack().sharesDatasetWith(pack) && loadedPacks.isEmpty()
                ? new LoadedPack(keptTables, pack)
                : new LoadedPack(device(), pack, target.shape()));
  }

  /** Lets the pack's tables outlast it, for the next run's pack if that has the same dataset. */
  public void keepTablesOf(Pack pack) {
    if (keptTables == null) {
      keptTables = new LoadedPack(loadedBesideOthers(pack), pack);
    }
  }

  /** Forgets a pack, which whoever still uses it must close. */
  public void forget(Pack pack) {
    loadedPacks.remove(pack);
    verified.keySet().removeIf(kernel -> kernel.loaded.pack().equals(pack));
  }

  public Gate.Verified verified(Pack pack, Role role) {
    return requireNonNull(
        verified.get(loaded(pack).kernel(role)),
        () -> pack.title(role) + " has not passed the gate");
  }

  /** Returns the pack's kernel in use for that role, if it has one that has passed the gate. */
  public Optional<Gate.Verified> ifVerified(Pack pack, Role role) {
    LoadedPack loaded = loaded(pack);
    return loaded.programs().containsKey(role)
        ? Optional.ofNullable(verified.get(loaded.kernel(role)))
        : Optional.empty();
  }

  void noteVerdict(HashKernel kernel, Optional<Gate.Verified> passed) {
    verified.compute(kernel, (_, _) -> passed.orElse(null));
  }

  public Recording startRecording() {
    Watchdog watchdog = device().watchdog();
    return new Recording(
        watchdog.awaitSensors(() -> monitor(device().device().info())),
        card -> watchdog.awaitSensors(card::read));
  }

  Optional<Monitor> monitor(DeviceInfo of) {
    return monitors.computeIfAbsent(of, _ -> sensorsOf.apply(of).map(Monitor::new));
  }

  public void close() {
    if (device != null) {
      kept.values().forEach(Kept::close);
      loadedPacks.values().forEach(LoadedPack::close);
      Optional.ofNullable(keptTables).ifPresent(LoadedPack::close);
      device.close();
      device.device().close();
    }
  }
}
