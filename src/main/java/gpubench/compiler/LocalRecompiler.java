package gpubench.compiler;

import static java.util.Objects.requireNonNull;

import gpubench.Failure;
import gpubench.Progress;
import gpubench.device.Device;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.device.cuda.CudaCard;
import gpubench.device.cuda.CudaCompiler;
import gpubench.device.cuda.CudaLane;
import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.LoadedPack;
import gpubench.kernel.LocalMemory;
import gpubench.kernel.OpenDevice;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.recipe.Guarantee;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.result.Compiler;
import gpubench.text.Setting;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The recompiler in this process. */
public final class LocalRecompiler implements Recompiler {
  private final CudaLane cuda;
  private final Lane openCl;
  private final Supplier<OpenDevice> openDevice;
  private final Progress progress;
  private @Nullable CudaCompiler compiler;
  private Device.@Nullable Program built;
  private @Nullable LoadedPack tablesOwner;

  public LocalRecompiler(
      CudaLane cuda, Lane openCl, Supplier<OpenDevice> openDevice, Progress progress) {
    this.cuda = cuda;
    this.openCl = openCl;
    this.openDevice = openDevice;
    this.progress = progress;
  }

  @Override
  public Places places(DeviceChoice choice) {
    Lane.Listing cards = cuda.list();
    Lane.Listing others = openCl.list();
    boolean onCuda =
        choice.lane() == Lane.Name.CUDA || (choice.lane() == null && !cards.devices().isEmpty());
    List<DeviceInfo> listed = (onCuda ? cards : others).devices();
    Optional<DeviceInfo> chosen =
        choice.index() == null
            ? listed.stream().findFirst()
            : Optional.of(
                new DeviceChoice(onCuda ? Lane.Name.CUDA : Lane.Name.OPENCL, choice.index(), false)
                    .resolve(cuda, openCl, Optional.empty())
                    .getFirst());
    DeviceInfo card = chosen.flatMap(cuda::find).orElse(null);
    DeviceInfo twin =
        chosen
            .flatMap(openCl::find)
            .or(() -> others.devices().stream().findFirst().filter(_ -> choice.lane() == null))
            .orElse(null);
    String elsewhere = "the chosen device is not on that lane";
    return new Places(
        card,
        card == null ? null : new CudaCard(card.architecture(), cuda.driverVersion()),
        twin,
        Map.of(
            Lane.Name.CUDA,
            cards.problem() == null
                ? elsewhere
                : "there is no NVIDIA card"
                    + (cards.broken() ? " that works: " + cards.problem() : ""),
            Lane.Name.OPENCL,
            Objects.requireNonNullElse(others.problem(), elsewhere)));
  }

  @Override
  public List<String> nvrtcLibraries(List<Setting> named) {
    return cuda.nvrtcLibraries(named);
  }

  @Override
  public Tool chooseCompiler(
      Compiler kind, String architecture, boolean caching, int patienceSeconds) {
    progress.expectNewsWithin(patienceSeconds);
    CudaCompiler found =
        kind == Compiler.NVCC ? cuda.nvccFor(architecture) : cuda.nvrtcFor(architecture);
    compiler = caching ? found.caching() : found;
    return new Tool(found.title(), found.version(), found.path(), found.binding().orElse(null));
  }

  @Override
  public Compiled compileForCuda(Attempt attempt, String target) {
    Source source =
        CudaCompiler.isPtx(target)
            ? source(attempt)
            : source(attempt).withOption(CudaCompiler.VERBOSE);
    progress.expectNewsWithin(attempt.patienceSeconds());
    long start = System.nanoTime();
    CudaCompiler.Output output = requireNonNull(compiler).compileWithLog(source, target);
    return new Compiled(
        millisSince(start),
        Base64.getEncoder().encodeToString(output.image()),
        output.image().length,
        output
            .registers(attempt.pack().recipe(Lane.Name.CUDA).honest().last().entry())
            .orElse(null));
  }

  @Override
  public Compiled compileForOpenCl(Attempt attempt) {
    Source source = source(attempt);
    progress.expectNewsWithin(attempt.patienceSeconds());
    long start = System.nanoTime();
    built = openDevice.get().device().compile(source);
    return new Compiled(millisSince(start), "", null, null);
  }

  @Override
  public void buildTables(Pack first, int datasetMib) {
    LoadedPack loaded = new LoadedPack(openDevice.get(), first, null);
    tablesOwner = loaded;
    loaded.setup().prepare(loaded.recipe().honest(), datasetMib);
    if (!first.guarantees(Guarantee.CLEAN_SETUP) && !loaded.recipe().setup().isEmpty()) {
      LocalMemory.clear(loaded.openDevice());
    }
  }

  @Override
  public Launched firstHash(Attempt attempt, String image, Vectors.Warp known, boolean withBinary) {
    LoadedPack loaded = new LoadedPack(requireNonNull(tablesOwner), attempt.pack());
    byte[] code = Base64.getDecoder().decode(image);
    HashKernel kernel =
        new HashKernel(
            loaded,
            Role.HONEST,
            attempt.shape(),
            source -> {
              progress.expectNewsWithin(attempt.patienceSeconds());
              return code.length == 0
                  ? requireNonNull(built)
                  : openDevice.get().device().load(source, code);
            });
    loaded.use(kernel);
    loaded.setup().prepare(kernel.pipeline, known.datasetMib(), known.header());
    Job job =
        kernel.jobAround(known.header(), known.start(), 0, kernel.wholeGroups(Reference.WARP));
    if (loaded.recipe().result() instanceof Result.Digest digest) {
      loaded.openDevice().poisonedOutput((long) job.count() * digest.stride());
    }
    long start = System.nanoTime();
    Optional<String> difference = hash(kernel, job, known);
    double firstHashMs = millisSince(start);
    Launched launched =
        new Launched(
            kernel.program.buildMs(), firstHashMs, withBinary ? kernel.program.binary() : null);
    loaded.close();
    if (difference.isPresent()) {
      throw Failure.WRONG_RESULTS.error(
          attempt.pack().title(Role.HONEST) + " is wrong at " + difference.get());
    }
    return launched;
  }

  public void close() {
    Optional.ofNullable(tablesOwner).ifPresent(LoadedPack::close);
  }

  private static Optional<String> hash(HashKernel kernel, Job job, Vectors.Warp known) {
    if (kernel.loaded.recipe().result() instanceof Result.Found found) {
      FoundList list = new FoundList(kernel, found, known.datasetMib());
      String lowest = Collections.min(known.hashes());
      Job atItsHash = job.withTarget(found.target(lowest));
      return list.compareWithOneLess(
          atItsHash, list.run(atItsHash), known.nonce() + known.hashes().indexOf(lowest));
    }
    kernel.launch(known.datasetMib(), job).awaitNanos();
    return known.firstDifference(
        kernel
            .read(kernel.output(job.count()), job.placeOf(known.start()), Reference.WARP)
            .subList((int) (known.nonce() - known.start()), Reference.WARP));
  }

  private static Source source(Attempt attempt) {
    return attempt.pack().source(Role.HONEST, attempt.shape()).salted(attempt.salt());
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }
}
