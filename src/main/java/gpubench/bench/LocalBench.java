package gpubench.bench;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.Text;
import gpubench.device.Device;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.GpuHardware;
import gpubench.device.Lane;
import gpubench.device.cuda.CudaLane;
import gpubench.pack.Pack;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The bench in this process. It loads drivers, so only a child process makes one. */
public final class LocalBench implements Bench {
  private record KernelKey(String packSha256, Pack.Unit unit) {}

  private final Bench.Target target;
  private final CudaLane cuda;
  private final Lane openCl;
  private final Progress progress;
  private final Map<String, Session> sessions = new HashMap<>();
  private final Map<KernelKey, Gate.Verified> verified = new HashMap<>();
  private @Nullable Workspace workspace;

  public LocalBench(Bench.Target target, CudaLane cuda, Lane openCl, Progress progress) {
    this.target = target;
    this.cuda = cuda;
    this.openCl = openCl;
    this.progress = progress;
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
    workspace = new Workspace(lane(device.lane()).open(device), progress, new SplittableRandom());
  }

  @Override
  public double build(Pack pack, Pack.Unit unit) {
    progress.working(Progress.Activity.of("compiling " + PackProgram.title(pack, unit)));
    long start = System.nanoTime();
    session(pack).program(unit);
    return (System.nanoTime() - start) / 1e6;
  }

  @Override
  public void reserve(Pack pack, int datasetMib) {
    session(pack).reserve(datasetMib);
  }

  @Override
  public GateResult gate(Pack pack, Pack.Unit unit) {
    Gate.Verdict verdict = Gate.check(session(pack), unit);
    verified.compute(new KernelKey(pack.sha256(), unit), (_, _) -> verdict.kernel().orElse(null));
    return verdict.result();
  }

  @Override
  public Rate timeSeconds(
      String step, Pack pack, int datasetMib, double seconds, Consumer<Rate> soFar) {
    long words = new MemoryCheck(session(pack), datasetMib).requireIntact("before timing");
    progress.note("memory check before timing: PASS (all " + words + " words)");
    try (Series series = series(pack, Pack.Unit.HONEST, datasetMib)) {
      Timer.forSeconds(step, series, seconds, soFar, progress);
      return series.checkedRate();
    }
  }

  @Override
  public Rate timeBatches(String step, Pack pack, int datasetMib, int batches) {
    try (Series series = series(pack, Pack.Unit.HONEST, datasetMib)) {
      Timer.forBatches(step, List.of(series), batches, progress);
      return series.checkedRate();
    }
  }

  @Override
  public InlineResult timeInline(Pack pack, int datasetMib, int batches) {
    try (Series honest = series(pack, Pack.Unit.HONEST, datasetMib);
        Series inline = series(pack, Pack.Unit.INLINE, datasetMib)) {
      Timer.forBatches("inline", List.of(inline, honest), batches, progress);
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
  public List<Long> hash(
      Pack pack, Pack.Unit unit, int datasetMib, String header, long firstNonce, int count) {
    Session session = session(pack);
    List<Long> hashes = new ArrayList<>();
    LaunchSize.inSlices(
        count,
        LaunchSize.LARGEST,
        (first, slice) -> {
          progress.working(Progress.Activity.of("hashing"));
          Device.Buffer out = workspace().poisonedOutput(slice);
          long nanos =
              session.launch(unit, datasetMib, out, header, firstNonce + first, slice).awaitNanos();
          hashes.addAll(Workspace.readHashes(out, 0, slice));
          return nanos;
        });
    return hashes;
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
    Pack.Shape shape =
        pack.shapeFor(card.features(), laneName == measured.lane() ? target.shape() : null);
    if (compiler == Compiler.OPENCL) {
      try (Device device = openCl.open(card)) {
        return CompileTimer.toFirstLaunch(device, pack, shape, samples, progress);
      }
    }
    return CompileTimer.toCubin(
        compiler == Compiler.NVCC ? cuda.nvcc(card) : cuda.nvrtc(card),
        pack,
        shape,
        card.architecture(),
        samples,
        progress);
  }

  @Override
  public void close() {
    if (workspace != null) {
      sessions.values().forEach(Session::close);
      workspace.close();
      workspace.device().close();
    }
  }

  private Series series(Pack pack, Pack.Unit unit, int datasetMib) {
    Gate.Verified kernel = verified.get(new KernelKey(pack.sha256(), unit));
    if (kernel == null) {
      throw new IllegalStateException(PackProgram.title(pack, unit) + " has not passed the gate");
    }
    freeTablesExceptOf(kernel.session);
    return new Series(kernel, datasetMib);
  }

  private Session session(Pack pack) {
    Session session =
        sessions.computeIfAbsent(
            pack.sha256(), _ -> new Session(workspace(), pack, target.shape()));
    freeTablesExceptOf(session);
    return session;
  }

  // A rebuild takes a moment, whereas two datasets may not fit.
  private void freeTablesExceptOf(Session current) {
    sessions.values().stream()
        .filter(other -> !other.equals(current))
        .forEach(other -> other.tables().close());
  }

  private Workspace workspace() {
    return requireNonNull(workspace, "no device is open");
  }

  private Lane lane(Lane.Name name) {
    return name == Lane.Name.CUDA ? cuda : openCl;
  }

  private static Optional<String> gpuEvidence() {
    return GpuHardware.evidence(Path.of("/"));
  }
}
