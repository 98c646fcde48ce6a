package gpubench.kernel;

import gpubench.Progress;
import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.hash.Reference;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Recipe;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One pack on one device: its kernels, its tables and its CPU reference. The tables may be another
 * session's.
 */
public final class Session implements AutoCloseable {
  private final Workspace workspace;
  private final Pack pack;
  private final @Nullable String shapeName;
  private final Recipe recipe;
  private final Tables tables;
  private final Map<Pack.Unit, HashKernel> kernels = new EnumMap<>(Pack.Unit.class);
  private final Map<Algorithm, CompletableFuture<Reference>> references = new ConcurrentHashMap<>();
  private final Session owner;
  private int usersOfTables = 1;
  private @Nullable PackProgram fill;
  private @Nullable Vectors vectors;

  public Session(Workspace workspace, Pack pack, @Nullable String shapeName) {
    this.workspace = workspace;
    this.pack = pack;
    this.shapeName = shapeName;
    recipe = pack.recipe(workspace.device().info().lane());
    owner = this;
    tables = new Tables(this);
  }

  /**
   * For a pack that shares the sibling's dataset. The tables stay until the last of their users is
   * closed.
   */
  public Session(Session sibling, Pack pack) {
    this.pack = pack;
    workspace = sibling.workspace;
    shapeName = sibling.shapeName;
    recipe = pack.recipe(workspace.device().info().lane());
    owner = sibling.owner;
    tables = owner.tables;
    owner.usersOfTables++;
  }

  public Workspace workspace() {
    return workspace;
  }

  public Pack pack() {
    return pack;
  }

  public Recipe recipe() {
    return recipe;
  }

  /** The pack's own, or where it leaves them to its reference, the reference's. */
  public Vectors vectors() {
    if (vectors == null) {
      vectors =
          pack.vectors().lackHashes()
              ? withReference(pack.vectors()::computedBy).orElseThrow()
              : pack.vectors();
    }
    return vectors;
  }

  public Tables tables() {
    return tables;
  }

  Shape shape(Pack.Unit unit, Variant variant) {
    return pack.shapeFor(
            workspace.device().info().features(),
            shapeName,
            variant,
            unit == Pack.Unit.INLINE ? "--tune-inline" : "--tune")
        .tunedAs(unit);
  }

  PackProgram compile(Pack.Unit unit, Shape shape, Function<Source, Device.Program> compiler) {
    workspace.progress().working(Progress.Activity.of("compiling " + pack.title(unit)));
    return new PackProgram(this, unit, shape, compiler);
  }

  public PackProgram fill() {
    if (!owner.equals(this)) {
      return owner.fill();
    }
    if (fill == null) {
      fill =
          compile(
              Pack.Unit.FILL, shape(Pack.Unit.FILL, Variant.DEFAULT), workspace.device()::compile);
    }
    return fill;
  }

  /** The variant in use, which is the default until another takes its place. */
  public HashKernel kernel(Pack.Unit unit) {
    return kernels.computeIfAbsent(
        unit, _ -> new HashKernel(this, unit, shape(unit, Variant.DEFAULT)));
  }

  /** Compiles the variant and puts it to use, unless it is in use already. */
  public HashKernel build(Pack.Unit unit, Variant variant) {
    Shape wanted = shape(unit, variant);
    if (!kernels.containsKey(unit) || !kernel(unit).shape.equals(wanted)) {
      use(new HashKernel(this, unit, wanted));
    }
    return kernel(unit);
  }

  public void use(HashKernel kernel) {
    Optional.ofNullable(kernels.put(kernel.unit, kernel)).ifPresent(HashKernel::close);
  }

  /** The programs in use. */
  public Map<Pack.Unit, PackProgram> programs() {
    Map<Pack.Unit, PackProgram> programs = new EnumMap<>(Pack.Unit.class);
    if (fill != null) {
      programs.put(Pack.Unit.FILL, fill);
    }
    kernels.forEach((unit, kernel) -> programs.put(unit, kernel.program));
    return programs;
  }

  /** Builds the dataset while the host builds the reference's cache. */
  public void reserve(int datasetMib) {
    startReference();
    tables.prepare(recipe.honest(), datasetMib);
  }

  /** That of the pack's own hash. A custom pack may have none. */
  public Optional<Reference> reference() {
    return pack.algorithm().map(this::reference);
  }

  /** For work that takes a while. */
  public <T> Optional<T> withReference(Function<Reference, T> work) {
    return reference()
        .map(reference -> workspace.progress().onTheHost(() -> work.apply(reference)));
  }

  public Reference reference(Algorithm algorithm) {
    CompletableFuture<Reference> building = startReference(algorithm);
    return building.isDone()
        ? building.join()
        : workspace.progress().onTheHost(() -> await(building));
  }

  @Override
  public void close() {
    kernels.values().forEach(HashKernel::close);
    kernels.clear();
    if (--owner.usersOfTables == 0) {
      tables.close();
      Optional.ofNullable(owner.fill).ifPresent(PackProgram::close);
    }
  }

  public void startReference() {
    pack.algorithm().ifPresent(this::startReference);
  }

  private CompletableFuture<Reference> startReference(Algorithm algorithm) {
    return references.computeIfAbsent(
        algorithm,
        _ ->
            owner.equals(this)
                ? CompletableFuture.supplyAsync(algorithm::newReference)
                : owner
                    .startReference(owner.pack.algorithm().orElseThrow())
                    .thenApplyAsync(algorithm::referenceBeside));
  }

  private Reference await(CompletableFuture<Reference> building) {
    while (!building.thenApply(_ -> true).completeOnTimeout(false, 1, TimeUnit.SECONDS).join()) {
      workspace.progress().working(Progress.Activity.of("building the CPU reference"));
    }
    return building.join();
  }
}
