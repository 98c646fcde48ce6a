package gpubench.child.task;

import static java.util.Objects.requireNonNull;

import gpubench.child.cuda.CudaCompiler;
import gpubench.child.gate.LowHashes;
import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.LocalMemory;
import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.Device;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.results.step.TimedCompiler;
import gpubench.system.Awaited;
import gpubench.system.error.WrongResultsException;
import java.util.Base64;
import java.util.Collections;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The child's side: each stage from a new source to its first hash, timed by itself. */
public final class Stages implements DeviceContext.Kept {
  /** {@code binding} is the one that calls a library. */
  public record Tool(String title, CudaVersion version, String path, @Nullable String binding) {}

  /**
   * One program in one shape, made unlike any other by the salt. Each wait for a compiler may take
   * that many seconds.
   */
  public record Attempt(Pack pack, Shape shape, long salt, int patienceSeconds) {}

  /** The image is in Base64. An OpenCL program has none, and stays in the process. */
  public record Compiled(
      double millis, String image, @Nullable Integer bytes, @Nullable Integer registers) {}

  /** What followed the compile. The hash was right. */
  public record Launched(double loadMs, double firstHashMs, Device.@Nullable Binary binary) {}

  /** Finds nvcc, or loads the first NVRTC, for {@link CompileForCuda}. */
  public record ChooseCompiler(
      TimedCompiler kind, String architecture, boolean caching, int patienceSeconds)
      implements Task<Tool> {

    @Override
    public Tool run(DeviceContext context) {
      context.supervisor.expect(Awaited.COMPILER, patienceSeconds);
      CudaCompiler found =
          kind == TimedCompiler.NVCC
              ? context.cuda.nvccFor(architecture)
              : context.cuda.nvrtcFor(architecture);
      of(context).compiler = caching ? found.caching() : found;
      return new Tool(found.title(), found.version(), found.path(), found.binding().orElse(null));
    }
  }

  /** Compiles for a target, which needs no card. */
  public record CompileForCuda(Attempt attempt, String target) implements Task<Compiled> {

    @Override
    public Compiled run(DeviceContext context) {
      Source source =
          CudaCard.isPtx(target)
              ? source(attempt)
              : source(attempt).withOption(CudaCompiler.VERBOSE);
      context.supervisor.expect(Awaited.COMPILER, attempt.patienceSeconds());
      long start = System.nanoTime();
      CudaCompiler.Output output =
          requireNonNull(of(context).compiler).compileWithLog(source, target);
      return new Compiled(
          millisSince(start),
          Base64.getEncoder().encodeToString(output.image()),
          output.image().length,
          output
              .registers(attempt.pack().mainKernel(Role.HONEST, Lane.Name.CUDA).plainEntry())
              .orElse(null));
    }
  }

  public record CompileForOpenCl(Attempt attempt) implements Task<Compiled> {

    @Override
    public Compiled run(DeviceContext context) {
      Source source = source(attempt);
      context.supervisor.expect(Awaited.COMPILER, attempt.patienceSeconds());
      long start = System.nanoTime();
      of(context).built = context.device().device().compile(source);
      return new Compiled(millisSince(start), "", null, null);
    }
  }

  /** Builds the pack's tables on the open device, for it and its later programs. */
  public record BuildTables(Pack first, int datasetMib) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      LoadedPack loaded = new LoadedPack(context.device(), first, null);
      of(context).tablesOwner = loaded;
      loaded.setup().prepare(loaded.recipe().honest(), datasetMib);
      if (!first.guarantees(Guarantee.CLEAN_SETUP) && !loaded.recipe().setup().isEmpty()) {
        LocalMemory.clear(loaded.openDevice());
      }
    }
  }

  /** Loads what was compiled and hashes a known warp, or fails with {@code WRONG_RESULTS}. */
  public record FirstHash(Attempt attempt, String image, Vectors.Warp known, boolean withBinary)
      implements Task<Launched> {

    @Override
    public Launched run(DeviceContext context) {
      LoadedPack owner = requireNonNull(of(context).tablesOwner);
      boolean shares =
          owner.pack().equals(attempt.pack()) || owner.pack().sharesDatasetWith(attempt.pack());
      if (!shares) {
        owner.setup().close();
      }
      LoadedPack loaded =
          shares
              ? new LoadedPack(owner, attempt.pack())
              : new LoadedPack(context.device(), attempt.pack(), null);
      byte[] code = Base64.getDecoder().decode(image);
      HashKernel kernel =
          new HashKernel(
              loaded,
              Role.HONEST,
              attempt.shape(),
              source -> {
                context.supervisor.expect(Awaited.COMPILER, attempt.patienceSeconds());
                return code.length == 0
                    ? requireNonNull(of(context).built)
                    : context.device().device().load(source, code);
              });
      loaded.use(kernel);
      loaded.setup().prepare(kernel.pipeline, known.datasetMib(), known.header());
      if (!shares) {
        LocalMemory.clear(loaded.openDevice());
      }
      Job job =
          kernel.jobAround(
              known.header(), known.start(), 0, kernel.wholeGroups(known.span(kernel.warp())));
      if (loaded.recipe().result() instanceof ResultLayout.Digest digest) {
        loaded.openDevice().poisonedOutput((long) job.count() * digest.stride());
      }
      long start = System.nanoTime();
      Optional<String> difference = hash(kernel, job, known);
      double firstHashMs = millisSince(start);
      if (loaded.recipe().result() instanceof ResultLayout.Found found && !found.takesAnyTarget()) {
        LowHashes low =
            new LowHashes(
                new FoundList(kernel, found, known.datasetMib()),
                loaded.vectors().at(known.datasetMib()),
                job.count(),
                LowHashes.Effort.BRIEF);
        difference =
            low.fault()
                .or(
                    () ->
                        Optional.of("every vector, since none is low enough for its list")
                            .filter(_ -> low.proved() == 0));
      }
      Launched launched =
          new Launched(
              kernel.program.mainBuildMs(),
              firstHashMs,
              withBinary ? kernel.program.binary() : null);
      loaded.close();
      if (difference.isPresent()) {
        throw new WrongResultsException(
            attempt.pack().title(Role.HONEST) + " is wrong at " + difference.get());
      }
      return launched;
    }
  }

  private @Nullable CudaCompiler compiler;
  private Device.@Nullable Program built;
  private @Nullable LoadedPack tablesOwner;

  private static Stages of(DeviceContext context) {
    return context.kept(Stages.class, Stages::new);
  }

  @Override
  public void close() {
    Optional.ofNullable(tablesOwner).ifPresent(LoadedPack::close);
  }

  private static Optional<String> hash(HashKernel kernel, Job job, Vectors.Warp known) {
    if (kernel.loaded.recipe().result() instanceof ResultLayout.Found found) {
      FoundList list = new FoundList(kernel, found, known.datasetMib());
      if (!found.takesAnyTarget()) {
        Job hard = job.withTarget(list.targetForHits(0, job.count()));
        return FoundList.stray(hard, list.run(hard));
      }
      String lowest = Collections.min(known.hashes());
      Job atItsHash = job.withTarget(found.target(lowest));
      return list.compareWithOneLess(
          atItsHash, list.run(atItsHash), known.nonce() + known.hashes().indexOf(lowest));
    }
    kernel.launch(known.datasetMib(), job).awaitNanos();
    return known.firstDifference(kernel.read(kernel.output(job.count()), job, known));
  }

  private static Source source(Attempt attempt) {
    return attempt.pack().source(Role.HONEST, attempt.shape()).salted(attempt.salt());
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }
}
