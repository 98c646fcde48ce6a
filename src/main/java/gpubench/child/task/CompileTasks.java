package gpubench.child.task;

import static java.util.Objects.requireNonNull;

import gpubench.child.DeviceContext;
import gpubench.child.cuda.CudaCompiler;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.Watchdog;
import gpubench.child.output.KernelOutput;
import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.KernelResources;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.step.CompileResult.CompileTiming;
import gpubench.results.step.CompileResult.TimedCompiler;
import gpubench.stats.Quantiles;
import gpubench.system.Awaited;
import gpubench.system.Progress;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that time compilers. A run's compile times come from {@link TimeCompiler}. The command
 * {@code recompile} times each stage from a new source to its first hash, with one of the other
 * tasks for each. Every source gets a random salt, so that no compiler can answer from its cache.
 */
public final class CompileTasks implements DeviceContext.Kept {
  /** A CUDA compiler that was found. Only a library has a {@code binding} that calls it. */
  public record CompilerInfo(
      String title, CudaVersion version, String path, @Nullable String binding) {}

  /** One program in one shape, with its salt and the timeout of each wait for a compiler. */
  public record Attempt(Pack pack, Shape shape, long salt, int patienceSeconds) {
    Source source() {
      return pack.source(Role.HONEST, shape).salted(salt);
    }
  }

  /** The image is in Base64. An OpenCL program has none, and stays in the process. */
  public record Compiled(
      double millis, String image, @Nullable Integer bytes, @Nullable Integer registers) {}

  /** The times of the stages after the compile, of a kernel whose first hash was right. */
  public record Launched(double loadMs, double firstHashMs, Device.@Nullable Binary binary) {}

  /** Times cold compiles of the honest kernel, for a card that either lane has listed. */
  public record TimeCompiler(TimedCompiler compiler, Pack pack, DeviceInfo measured, int samples)
      implements Task<CompileTiming> {
    @Override
    public CompileTiming run(DeviceContext context) {
      Lane.Name lane = compiler == TimedCompiler.OPENCL ? Lane.Name.OPENCL : Lane.Name.CUDA;
      Optional<DeviceInfo> listed = context.lane(lane).find(measured);
      DeviceInfo card = listed.orElseThrow(() -> new UnavailableException(notListed(lane)));
      Shape shape =
          pack.shapeFor(card.features(), lane == measured.lane() ? context.target.shape() : null);
      if (compiler == TimedCompiler.OPENCL) {
        context.open(card);
        try (LoadedPack loaded = new LoadedPack(context.device(), pack, shape.name())) {
          return toFirstLaunch(context, loaded, shape);
        }
      }
      boolean nvcc = compiler == TimedCompiler.NVCC;
      CudaCompiler tool =
          nvcc ? context.cuda.nvccFor(card.architecture()) : context.cuda.nvrtc(card);
      context.supervisor.expect(Awaited.COMPILER, Watchdog.COMPILE_SECONDS);
      Set<Source> sources = pack.sources(Role.HONEST, shape, pack.sizeMib()).keySet();
      return time(
          salt -> {
            long start = context.clock.nanos();
            sources.forEach(source -> tool.compile(source.salted(salt), card.architecture()));
            return context.clock.millisSince(start);
          },
          tool.version().toString(),
          context.progress);
    }

    public static String notListed(Lane.Name lane) {
      return "the " + Text.word(lane) + " lane does not list the measured device";
    }

    /** An OpenCL driver may generate code only at the first launch, so the time includes one. */
    private CompileTiming toFirstLaunch(DeviceContext context, LoadedPack loaded, Shape shape) {
      boolean buildLaunches = loaded.recipe.guarantees(Guarantee.STOPS_AT_COUNT);
      if (!buildLaunches) {
        loaded.setup.prepare(loaded.recipe.honest(), pack.sizeMib());
      }
      Device device = context.device().device;
      return time(
          salt -> {
            try (HashKernel kernel =
                new HashKernel(
                    loaded, Role.HONEST, shape, source -> device.compile(source.salted(salt)))) {
              double buildMs = kernel.program.buildMs();
              if (buildLaunches) {
                return buildMs;
              }
              long start = context.clock.nanos();
              kernel.batches.runTheLeast(pack.sizeMib());
              return buildMs + context.clock.millisSince(start);
            }
          },
          device.info().driver(),
          context.progress);
    }

    /** The first compile pays for loading the compiler, so it is discarded. */
    CompileTiming time(LongToDoubleFunction millisOfSalt, String version, Progress progress) {
      List<Double> millis = new ArrayList<>();
      for (int i = 0; i <= samples; i++) {
        progress.working(
            Progress.Activity.of("timing compile " + (i + 1) + " of " + (samples + 1)));
        millis.add(millisOfSalt.applyAsDouble(ThreadLocalRandom.current().nextLong()));
      }
      double discarded = millis.removeFirst();
      return new CompileTiming(Quantiles.median(millis), millis, discarded, version);
    }
  }

  /** Returns the paths of the named NVRTC libraries, or else of one of each version found. */
  public record FindLibraries(List<Setting> named) implements Task<List<String>> {
    @Override
    public List<String> run(DeviceContext context) {
      return context.cuda.nvrtcLibraries(named);
    }
  }

  /** Finds nvcc, or loads the first NVRTC, for {@link CompileForCuda}. */
  public record ChooseCompiler(
      TimedCompiler kind, String architecture, boolean caching, int patienceSeconds)
      implements Task<CompilerInfo> {

    @Override
    public CompilerInfo run(DeviceContext context) {
      context.supervisor.expect(Awaited.COMPILER, patienceSeconds);
      CudaCompiler found =
          kind == TimedCompiler.NVCC
              ? context.cuda.nvccFor(architecture)
              : context.cuda.nvrtcFor(architecture);
      of(context).compiler = caching ? found.caching() : found;
      return new CompilerInfo(found.title(), found.version(), found.path(), found.binding());
    }
  }

  /** Compiles for a target, which needs no card. */
  public record CompileForCuda(Attempt attempt, String target) implements Task<Compiled> {

    @Override
    public Compiled run(DeviceContext context) {
      Source plain = attempt.source();
      Source source = CudaCard.isPtx(target) ? plain : plain.withOption(CudaCompiler.VERBOSE);
      context.supervisor.expect(Awaited.COMPILER, attempt.patienceSeconds());
      long start = context.clock.nanos();
      CudaCompiler.Output output =
          requireNonNull(of(context).compiler).compileWithLog(source, target);
      double millis = context.clock.millisSince(start);
      String entry = attempt.pack().mainKernel(Role.HONEST, Lane.Name.CUDA).plainEntry();
      String image = Base64.getEncoder().encodeToString(output.image());
      return new Compiled(
          millis,
          image,
          output.image().length,
          output.resources(entry).map(KernelResources::registers).orElse(null));
    }
  }

  public record CompileForOpenCl(Attempt attempt) implements Task<Compiled> {

    @Override
    public Compiled run(DeviceContext context) {
      Source source = attempt.source();
      context.supervisor.expect(Awaited.COMPILER, attempt.patienceSeconds());
      long start = context.clock.nanos();
      of(context).built = context.device().device.compile(source);
      return new Compiled(context.clock.millisSince(start), "", null, null);
    }
  }

  /** Builds the pack's tables on the open device, for it and its later programs. */
  public record BuildTables(PackHandle first, int datasetMib) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      LoadedPack loaded = context.loaded(first);
      loaded.setup.prepare(loaded.recipe.honest(), datasetMib);
      loaded.clearLocalMemory();
    }
  }

  /** Loads what was compiled and hashes a known warp, and throws if a hash is wrong. */
  public record FirstHash(
      PackHandle first, Attempt attempt, String image, Vectors.Warp known, boolean withBinary)
      implements Task<Launched> {

    @Override
    public Launched run(DeviceContext context) {
      LoadedPack owner = context.loaded(first);
      boolean shares =
          owner.pack.equals(attempt.pack()) || owner.pack.sharesDatasetWith(attempt.pack());
      if (!shares) {
        owner.setup.close();
      }
      LoadedPack loaded =
          shares
              ? new LoadedPack(owner, attempt.pack())
              : new LoadedPack(context.device(), attempt.pack(), null);
      byte[] code = Base64.getDecoder().decode(image);
      HashKernel kernel =
          new HashKernel(
              loaded, Role.HONEST, attempt.shape(), source -> load(source, code, context));
      loaded.use(kernel);
      loaded.setup.prepare(kernel.pipeline, known.datasetMib(), known.header());
      if (!shares) {
        loaded.openDevice.helpers.clearLocalMemory();
      }
      var span = kernel.wholeGroups(known.span(kernel.warp()));
      Job job = kernel.jobAround(known.header(), known.start(), 0, span);
      KernelOutput.FirstHash hashed =
          KernelOutput.of(kernel, known.datasetMib()).timeFirstHash(job, known);
      Device.Binary binary = withBinary ? kernel.program.binary() : null;
      double loadMs = kernel.program.mainBuildMs();
      loaded.close();
      if (hashed.fault().isPresent()) {
        throw new WrongResultsException(
            attempt.pack().title(Role.HONEST) + " is wrong at " + hashed.fault().get());
      }
      return new Launched(loadMs, hashed.millis(), binary);
    }

    private Device.Program load(Source source, byte[] code, DeviceContext context) {
      context.supervisor.expect(Awaited.COMPILER, attempt.patienceSeconds());
      return code.length == 0
          ? requireNonNull(of(context).built)
          : context.device().device.load(source, code);
    }
  }

  private @Nullable CudaCompiler compiler;
  private Device.@Nullable Program built;

  private static CompileTasks of(DeviceContext context) {
    return context.kept(CompileTasks.class, CompileTasks::new);
  }
}
