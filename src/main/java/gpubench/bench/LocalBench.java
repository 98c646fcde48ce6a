package gpubench.bench;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.compiler.CompileTimer;
import gpubench.compiler.LocalRecompiler;
import gpubench.compiler.Recompiler;
import gpubench.device.Device;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.GpuHardware;
import gpubench.device.Lane;
import gpubench.device.cuda.CudaLane;
import gpubench.gate.Gate;
import gpubench.gate.KernelCheck;
import gpubench.gate.MemoryCheck;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.LaunchSize;
import gpubench.kernel.LoadedPack;
import gpubench.kernel.OpenDevice;
import gpubench.kernel.PackProgram;
import gpubench.kernel.SetupRunner;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.probe.Probe;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Invocation;
import gpubench.recipe.Role;
import gpubench.result.Ceiling;
import gpubench.result.CompileTiming;
import gpubench.result.Compiler;
import gpubench.result.GateResult;
import gpubench.result.InlineResult;
import gpubench.result.Rate;
import gpubench.result.Tuning;
import gpubench.result.Usage;
import gpubench.system.Host;
import gpubench.telemetry.Recording;
import gpubench.telemetry.Sensors;
import gpubench.text.Text;
import gpubench.timing.RunLength;
import gpubench.timing.TimedLaunches;
import gpubench.timing.Timer;
import gpubench.timing.Tuner;
import gpubench.worker.DeviceTurnLock;
import gpubench.worker.LocalWorker;
import gpubench.worker.Worker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The bench in this process. It loads drivers, so only a child process makes one. */
public final class LocalBench implements Bench {

  // The largest batch's hashes, and as much again for the driver.
  private static final long ROOM_FOR_OUTPUT_BYTES = 256 << 20;

  private final Bench.Target target;
  private final CudaLane cuda;
  private final Lane openCl;
  private final DeviceTurnLock progress;
  private final Map<String, LoadedPack> loadedPacks = new HashMap<>();
  private final Map<HashKernel, Gate.Verified> verified = new HashMap<>();
  private final Function<DeviceInfo, Optional<Sensors>> sensorsOf;
  private final Map<DeviceInfo, Optional<Sensors>> sensors = new HashMap<>();
  private final Map<Integer, Probe> probeByReadBytes = new HashMap<>();
  private @Nullable OpenDevice workspace;
  private @Nullable LocalWorker worker;
  private @Nullable LocalRecompiler recompiler;

  public LocalBench(
      Bench.Target target,
      CudaLane cuda,
      Lane openCl,
      Function<DeviceInfo, Optional<Sensors>> sensorsOf,
      Progress progress) {
    this.sensorsOf = sensorsOf;
    this.target = target;
    this.cuda = cuda;
    this.openCl = openCl;
    this.progress = new DeviceTurnLock(progress);
  }

  @Override
  public Survey survey() {
    List<DeviceInfo> devices = new ArrayList<>();
    Map<String, String> problems = new TreeMap<>();
    List<Lane.Tool> tools = new ArrayList<>();
    for (Lane.Name name : Lane.Name.values()) {
      Lane.Listing listing = lane(name).list();
      devices.addAll(listing.devices());
      if (listing.problem() != null) {
        problems.put(Text.word(name), listing.problem());
      }
      tools.addAll(lane(name).tools());
    }
    return new Survey(devices, problems, tools, gpuEvidence().orElse(null));
  }

  @Override
  public List<DeviceInfo> choose(DeviceChoice choice) {
    return choice.resolve(cuda, openCl, gpuEvidence());
  }

  @Override
  public void open(DeviceInfo device) {
    workspace = new OpenDevice(lane(device.lane()).open(device), progress, new SplittableRandom());
  }

  @Override
  public double build(Pack pack, Role role, Variant variant) {
    LoadedPack loaded = loadedKeepingTables(pack);
    if (!pack.roles(openDevice().device().info().lane()).contains(role)) {
      if (role.equals(Role.FILL)) {
        return 0;
      }
      throw Failure.BAD_INPUT.error(
          "pack " + pack.name() + " has no inline kernel. Add one to its pack.json.");
    }
    return (role.equals(Role.FILL) ? loaded.fill() : loaded.build(role, variant).program).buildMs();
  }

  @Override
  public int roomMib(Pack pack) {
    SetupRunner setup = loaded(pack).setup();
    setup.prepareCache();
    return (int)
        (Math.max(
                0,
                Math.min(openDevice().device().roomBytes(), setup.capacityBytes())
                    - ROOM_FOR_OUTPUT_BYTES)
            >> 20);
  }

  @Override
  public void startReference(Pack pack) {
    loaded(pack).startReference();
  }

  @Override
  public void reserve(Pack pack, int datasetMib) {
    loaded(pack).reserve(datasetMib);
  }

  @Override
  public GateResult gate(Pack pack, Role role) {
    Gate.Verdict verdict = Gate.check(loaded(pack), role);
    verified.compute(loaded(pack).kernel(role), (_, _) -> verdict.kernel().orElse(null));
    return verdict.result();
  }

  @Override
  public GateResult gateProgram(Pack gated, Pack program) {
    HashKernel sibling = loaded(gated).kernel(Role.HONEST);
    // After a fault of the device, closing would only hide the cause.
    LoadedPack loaded = new LoadedPack(sibling.loaded, program);
    BooleanSupplier untouched = openDevice().checksum().over(loaded.setup());
    GateResult result =
        Gate.checkProgram(loaded.build(Role.HONEST, sibling.shape.variant()), sibling, untouched)
            .result();
    loaded.close();
    return result;
  }

  @Override
  public Tuning tune(Pack pack, Role role, int datasetMib, double seconds) {
    Tuner tuner = new Tuner(verified(pack, role), datasetMib, seconds, target.shape() != null);
    Tuning tuning = tuner.run();
    tuner.replacement().ifPresent(winner -> verified.put(winner.kernel, winner));
    return tuning;
  }

  @Override
  public Rate timeLength(
      String step, Pack pack, int datasetMib, RunLength length, Consumer<Rate> soFar) {
    LoadedPack loaded = loaded(pack);
    long words =
        new MemoryCheck(loaded, loaded.recipe().honest(), datasetMib)
            .requireIntact("before timing");
    progress.note(
        "memory check before timing: "
            + (loaded.recipe().check() != null
                ? "PASS (all " + words + " words)"
                : words > 0
                    ? "PASS (the cache's " + words + " words)"
                    : "n/a (a custom pack's buffers cannot be recomputed)"));
    return timeHonest(
        pack, datasetMib, timed -> Timer.forLength(step, timed, length, soFar, progress));
  }

  @Override
  public Rate timeBatches(String step, Pack pack, int datasetMib, int batches) {
    return timeHonest(
        pack, datasetMib, timed -> Timer.forBatches(step, List.of(timed), batches, progress));
  }

  @Override
  public Rate timeTurn(Pack pack, int datasetMib, int batches) {
    try (TimedLaunches timed = new TimedLaunches(verified(pack, Role.HONEST), datasetMib)) {
      Timer.forBatches("turn", List.of(timed), batches, progress);
      return timed.spotCheckedRate();
    }
  }

  @Override
  public InlineResult timeInline(Pack pack, int datasetMib, int batches) {
    Recording recording = startRecording();
    try (TimedLaunches honest = new TimedLaunches(verified(pack, Role.HONEST), datasetMib);
        TimedLaunches inline = new TimedLaunches(verified(pack, Role.INLINE), datasetMib)) {
      inline.setTelemetry(_ -> recording.summary(0));
      recording.during(
          () -> Timer.forBatches("inline", List.of(inline, honest), batches, progress));
      Rate honestRate = honest.checkedRate();
      try {
        return new InlineResult(honestRate, inline.checkedRate(), null);
      } catch (BenchException e) {
        if (e.failure() != Failure.WRONG_RESULTS) {
          throw e;
        }
        return new InlineResult(honestRate, null, e.getMessage());
      }
    }
  }

  @Override
  public Ceiling ceiling(Pack pack, Rate rate, int launches, boolean withStreaming) {
    Algorithm.Reads reads =
        Optional.ofNullable(pack.design().reads())
            .orElseThrow(
                () -> Failure.UNAVAILABLE.error("the pack does not say what a hash reads"));
    return probeByReadBytes
        .computeIfAbsent(reads.bytes(), bytes -> new Probe(openDevice(), bytes))
        .ceilingOf(loaded(pack), rate, launches, withStreaming);
  }

  @Override
  public double emptyLaunchMicros(Pack pack, int launches) {
    LoadedPack loaded = loaded(pack);
    List<Invocation> entries =
        Collections.nCopies(launches, loaded.recipe().fillKernels().getFirst());
    PackProgram fill = loaded.fill();
    long start = System.nanoTime();
    fill.launchEmpty(entries);
    return (System.nanoTime() - start) / 1e3 / launches;
  }

  @Override
  public Usage usage() {
    // Taken first, since a driver may compile again to give out a binary.
    Long peakHostMib = Host.peakResidentMib().orElse(null);
    Map<String, Device.Binary> binaries = new TreeMap<>();
    loadedPacks
        .values()
        .forEach(
            loaded ->
                loaded
                    .programs()
                    .forEach(
                        (role, program) ->
                            binaries.put(
                                loaded.pack().name() + " " + role.name(), program.binary())));
    return new Usage(binaries, Math.ceilDiv(openDevice().peakBytes(), 1 << 20), peakHostMib);
  }

  @Override
  public List<String> hash(
      Pack pack, Role role, int datasetMib, String header, long firstNonce, int count) {
    HashKernel kernel = loaded(pack).kernel(role);
    List<String> hashes = new ArrayList<>();
    LaunchSize.inSlices(
        count,
        kernel.batches.allowed(LaunchSize.LARGEST),
        kernel.wholeGroups(1),
        (first, slice) -> {
          progress.working(Progress.Activity.of("hashing"));
          long nanos = 0;
          // The very last warp of nonces takes a launch of its own.
          while (hashes.size() < first + slice) {
            long start = firstNonce + hashes.size();
            int wanted = (int) (first + slice - hashes.size());
            Job job = kernel.jobAround(header, start, 0, kernel.wholeGroups(wanted));
            Device.Buffer out =
                openDevice().poisonedOutput((long) job.count() * kernel.digest().stride());
            nanos += kernel.launch(datasetMib, job).awaitNanos();
            hashes.addAll(
                kernel.read(
                    out, job.placeOf(start), Math.min(wanted, job.count() - job.placeOf(start))));
          }
          return nanos;
        });
    return hashes;
  }

  @Override
  public String checkKernels(Pack pack, Lane.Name lane) {
    KernelCheck check = new KernelCheck(pack, target.cudaArchitecture(), progress);
    return lane == Lane.Name.CUDA ? check.onCuda(cuda) : check.onOpenCl(openCl);
  }

  @Override
  public CompileTiming timeCompiler(
      Compiler compiler, Pack pack, DeviceInfo measured, int samples) {
    Lane.Name laneName = compiler == Compiler.OPENCL ? Lane.Name.OPENCL : Lane.Name.CUDA;
    DeviceInfo card =
        lane(laneName)
            .find(measured)
            .orElseThrow(
                () ->
                    Failure.UNAVAILABLE.error(
                        "the " + Text.word(laneName) + " lane does not list the measured device"));
    Shape shape =
        pack.shapeFor(card.features(), laneName == measured.lane() ? target.shape() : null);
    if (compiler == Compiler.OPENCL) {
      try (Device device = openCl.open(card);
          OpenDevice own = new OpenDevice(device, progress, new SplittableRandom());
          LoadedPack loaded = new LoadedPack(own, pack, shape.name())) {
        return CompileTimer.toFirstLaunch(loaded, shape, samples);
      }
    }
    return CompileTimer.toCubin(
        compiler == Compiler.NVCC ? cuda.nvccFor(card.architecture()) : cuda.nvrtc(card),
        pack.source(Role.HONEST, shape),
        card.architecture(),
        samples,
        progress);
  }

  @Override
  public Worker worker() {
    if (worker == null) {
      worker = new LocalWorker(openDevice(), progress, target.shape(), this::handOver);
    }
    return worker;
  }

  @Override
  public Recompiler recompiler() {
    if (recompiler == null) {
      recompiler = new LocalRecompiler(cuda, openCl, this::openDevice, progress);
    }
    return recompiler;
  }

  @Override
  public void close() {
    if (workspace != null) {
      Optional.ofNullable(worker).ifPresent(LocalWorker::close);
      Optional.ofNullable(recompiler).ifPresent(LocalRecompiler::close);
      probeByReadBytes.values().forEach(Probe::close);
      loadedPacks.values().forEach(LoadedPack::close);
      workspace.close();
      workspace.device().close();
    }
  }

  private Rate timeHonest(Pack pack, int datasetMib, Consumer<TimedLaunches> timing) {
    Recording recording = startRecording();
    try (TimedLaunches timed = new TimedLaunches(verified(pack, Role.HONEST), datasetMib)) {
      timed.setTelemetry(recording::summary);
      recording.during(() -> timing.accept(timed));
      return timed.checkedRate();
    }
  }

  // Starting NVML takes a moment, which a gate alone need not wait for.
  private Recording startRecording() {
    return new Recording(sensors.computeIfAbsent(openDevice().device().info(), sensorsOf));
  }

  private Gate.Verified handOver(Pack pack) {
    Gate.Verified kernel = verified(pack, Role.HONEST);
    loadedPacks.remove(pack.sha256());
    verified.clear();
    return kernel;
  }

  private Gate.Verified verified(Pack pack, Role role) {
    return requireNonNull(
        verified.get(loaded(pack).kernel(role)),
        () -> pack.title(role) + " has not passed the gate");
  }

  private LoadedPack loaded(Pack pack) {
    LoadedPack loaded = loadedKeepingTables(pack);
    freeTablesExceptOf(loaded);
    return loaded;
  }

  private LoadedPack loadedKeepingTables(Pack pack) {
    return loadedPacks.computeIfAbsent(
        pack.sha256(), _ -> new LoadedPack(openDevice(), pack, target.shape()));
  }

  // A rebuild takes a moment, whereas two datasets may not fit.
  private void freeTablesExceptOf(LoadedPack current) {
    loadedPacks.values().stream()
        .filter(other -> !other.equals(current))
        .forEach(other -> other.setup().close());
  }

  private OpenDevice openDevice() {
    return requireNonNull(workspace, "no device is open");
  }

  private Lane lane(Lane.Name name) {
    return name == Lane.Name.CUDA ? cuda : openCl;
  }

  private static Optional<String> gpuEvidence() {
    return GpuHardware.evidence(Path.of("/"));
  }
}
