package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.Role;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One pack on one device: its kernels, its CPU reference, and tables that it may share. */
public final class LoadedPack implements AutoCloseable {
  private final OpenDevice openDevice;
  private final Pack pack;
  private final @Nullable String shapeName;
  private final Recipe recipe;
  private final SetupRunner setup;
  private final Map<Role, HashKernel> kernels = new TreeMap<>();
  private final Map<Algorithm, CompletableFuture<Reference>> references = new ConcurrentHashMap<>();
  private final LoadedPack owner;
  private int usersOfTables = 1;
  private @Nullable PackProgram fill;
  private @Nullable Vectors vectors;
  private @Nullable String missingReference;

  public LoadedPack(OpenDevice openDevice, Pack pack, @Nullable String shapeName) {
    this.openDevice = openDevice;
    this.pack = pack;
    this.shapeName = shapeName;
    recipe = pack.recipe(openDevice.device().info().lane());
    owner = this;
    setup = new SetupRunner(this);
  }

  /** Shares the sibling's tables, which stay until the last of their users is closed. */
  public LoadedPack(LoadedPack sibling, Pack pack) {
    this.pack = pack;
    openDevice = sibling.openDevice;
    shapeName = sibling.shapeName;
    recipe = pack.recipe(openDevice.device().info().lane());
    owner = sibling.owner;
    setup = owner.setup;
    owner.usersOfTables++;
  }

  public OpenDevice openDevice() {
    return openDevice;
  }

  public Pack pack() {
    return pack;
  }

  public Recipe recipe() {
    return recipe;
  }

  /** Returns the pack's vectors, with hashes from the reference where the pack lists none. */
  public Vectors vectors() {
    if (vectors == null) {
      vectors =
          pack.vectors().lackHashes()
              ? withReference(pack.vectors()::computedBy).orElseThrow()
              : pack.vectors();
    }
    return vectors;
  }

  public SetupRunner setup() {
    return setup;
  }

  public Shape shape(Role role, Variant variant) {
    return pack.shapeFor(
            openDevice.device().info().features(),
            shapeName,
            variant,
            role.equals(Role.HONEST) ? "--tune" : "--tune-inline")
        .tunedAs(role);
  }

  PackProgram compile(Role role, Shape shape, Function<Source, Device.Program> compiler) {
    openDevice.progress().working(Progress.Activity.of("compiling " + pack.title(role)));
    return new PackProgram(this, role, shape, compiler);
  }

  public PackProgram fill() {
    if (!owner.equals(this)) {
      return owner.fill();
    }
    if (fill == null) {
      fill = compile(Role.FILL, shape(Role.FILL, Variant.DEFAULT), openDevice.device()::compile);
    }
    return fill;
  }

  /** The variant in use, which is the default until another takes its place. */
  public HashKernel kernel(Role role) {
    return kernels.computeIfAbsent(
        role, _ -> new HashKernel(this, role, shape(role, Variant.DEFAULT)));
  }

  /** Returns the memory traffic of one hash in the honest kernel that is in use, if it is known. */
  public Optional<Algorithm.Reads> reads(int mib) {
    return pack.reads(mib, kernel(Role.HONEST).shape);
  }

  /** Compiles the variant and puts it to use, unless it is in use already. */
  public HashKernel build(Role role, Variant variant) {
    Shape wanted = shape(role, variant);
    if (!kernels.containsKey(role) || !kernel(role).shape.equals(wanted)) {
      use(new HashKernel(this, role, wanted));
    }
    return kernel(role);
  }

  public void use(HashKernel kernel) {
    Optional.ofNullable(kernels.put(kernel.role, kernel)).ifPresent(HashKernel::close);
  }

  /** The programs in use. */
  public Map<Role, PackProgram> programs() {
    Map<Role, PackProgram> programs = new TreeMap<>();
    Optional.ofNullable(owner.fill).ifPresent(program -> programs.put(Role.FILL, program));
    kernels.forEach((role, kernel) -> programs.put(role, kernel.program));
    return programs;
  }

  /** Builds the dataset while the host builds the reference's cache. */
  public void reserve(int datasetMib) {
    startReference();
    setup.prepare(recipe.honest(), datasetMib);
  }

  /**
   * Returns the CPU reference for this pack's hash, or empty if a custom pack names none or must do
   * without.
   */
  public Optional<Reference> reference() {
    try {
      return pack.algorithm().filter(_ -> missingReference == null).map(this::reference);
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof Reference.Missing missing) || pack.vectors().lackHashes()) {
        throw BenchException.from(e);
      }
      missingReference = missing.getMessage();
      openDevice
          .progress()
          .note("warning: only the stored vectors check this pack, since " + missingReference);
      return Optional.empty();
    }
  }

  /** Says why the pack's own reference program cannot run here, if so. */
  public Optional<String> whyNoReference() {
    return reference().isPresent() ? Optional.empty() : Optional.ofNullable(missingReference);
  }

  /** Runs slow work on the reference, during which the device is free for others. */
  public <T> Optional<T> withReference(Function<Reference, T> work) {
    return reference().map(reference -> onTheHost(() -> work.apply(reference)));
  }

  public Reference reference(Algorithm algorithm) {
    CompletableFuture<Reference> building = startReference(algorithm);
    if (building.isDone()) {
      return building.join();
    }
    openDevice.progress().working(Progress.Activity.of("building the CPU reference"));
    return onTheHost(building::join);
  }

  @Override
  public void close() {
    kernels.values().forEach(HashKernel::close);
    kernels.clear();
    references
        .values()
        .forEach(
            started -> {
              var _ = started.thenAccept(Reference::close);
            });
    if (--owner.usersOfTables == 0) {
      setup.close();
      Optional.ofNullable(owner.fill).ifPresent(PackProgram::close);
    }
  }

  public void freeTablesUnlessShared() {
    if (owner.usersOfTables == 1) {
      setup.close();
    }
  }

  public void startReference() {
    var _ = pack.algorithm().map(this::startReference);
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

  private <T> T onTheHost(Supplier<T> work) {
    return openDevice.turns().onTheHost(() -> openDevice.watchdog().awaitReference(work));
  }
}
