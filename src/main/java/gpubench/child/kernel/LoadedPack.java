package gpubench.child.kernel;

import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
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

/**
 * A pack on an open device: its compiled kernels, its buffers and its CPU reference. Each of them
 * is made when it is first needed.
 *
 * <pre>{@code
 * try (LoadedPack loaded = new LoadedPack(openDevice, pack, null)) {
 *   HashKernel kernel = loaded.build(Role.HONEST, Variant.DEFAULT);
 *   Gate.Decision decision = Gate.check(loaded, Role.HONEST);
 * }
 * }</pre>
 *
 * <p>Packs that differ only in their program are <em>siblings</em>, and can share one set of
 * tables. The first of them is the <em>owner</em>, whose set-up kernels build the tables for all.
 */
public final class LoadedPack implements AutoCloseable {
  public final OpenDevice openDevice;
  public final Pack pack;
  public final Recipe recipe;
  public final PackBuffers buffers;
  public final SetupRunner setup;

  private final @Nullable String shapeName;
  private final Map<Role, HashKernel> kernels = new TreeMap<>();
  private final Map<Algorithm, CompletableFuture<Reference>> references = new ConcurrentHashMap<>();
  private final LoadedPack owner;
  private int usersOfTables = 1;
  private @Nullable PackProgram fill;
  private @Nullable Vectors vectors;
  private @Nullable String missingReference;

  /** With no shape name, each kernel takes the first shape that suits the device. */
  public LoadedPack(OpenDevice openDevice, Pack pack, @Nullable String shapeName) {
    this.openDevice = openDevice;
    this.pack = pack;
    this.shapeName = shapeName;
    recipe = pack.recipe(openDevice.info().lane());
    owner = this;
    buffers = new PackBuffers(this);
    setup = new SetupRunner(this);
  }

  /** Shares the sibling's tables, which stay until the last of their users is closed. */
  public LoadedPack(LoadedPack sibling, Pack pack) {
    this.pack = pack;
    openDevice = sibling.openDevice;
    shapeName = sibling.shapeName;
    recipe = pack.recipe(openDevice.info().lane());
    owner = sibling.owner;
    buffers = owner.buffers;
    setup = owner.setup;
    owner.usersOfTables++;
  }

  /** Returns the pack's vectors, with hashes from the reference where the pack lists none. */
  public Vectors vectors() {
    if (vectors == null) {
      Vectors stored = pack.vectors();
      vectors = stored.lackHashes() ? withReference(stored::computedBy).orElseThrow() : stored;
    }
    return vectors;
  }

  /** Saves computing the vectors of a pack that has the same hash as the other. */
  void takeVectorsOf(LoadedPack other) {
    vectors = other.vectors();
  }

  public Shape shape(Role role, Variant variant) {
    String option = role.equals(Role.HONEST) ? "--tune" : "--tune-inline";
    return pack.shapeFor(openDevice.info().features(), shapeName, variant, option).tunedAs(role);
  }

  /** Returns the program of the set-up kernels. */
  public PackProgram fill() {
    if (!owner.equals(this)) {
      return owner.fill();
    }
    if (fill == null) {
      Shape shape = shape(Role.FILL, Variant.DEFAULT);
      fill = new PackProgram(this, Role.FILL, shape, openDevice.device::compile);
    }
    return fill;
  }

  /** Returns the variant in use, which is the default until another takes its place. */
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

  /** Puts the kernel to use for its role, and closes the one that it replaces. */
  public void use(HashKernel kernel) {
    Optional.ofNullable(kernels.put(kernel.role, kernel)).ifPresent(HashKernel::close);
  }

  /** Returns the programs in use. */
  public Map<Role, PackProgram> programs() {
    Map<Role, PackProgram> programs = new TreeMap<>();
    Optional.ofNullable(owner.fill).ifPresent(program -> programs.put(Role.FILL, program));
    kernels.forEach((role, kernel) -> programs.put(role, kernel.program));
    return programs;
  }

  /** Builds the dataset on the device, while the host builds the reference's cache table. */
  public void reserve(int sizeMib) {
    startReference();
    setup.prepare(recipe.honest(), sizeMib);
  }

  /** Returns the CPU reference, unless a custom pack names none or its program cannot run here. */
  public Optional<Reference> reference() {
    if (missingReference != null) {
      return Optional.empty();
    }
    try {
      return pack.algorithm().map(this::reference);
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof Reference.Missing missing) || pack.vectors().lackHashes()) {
        throw BenchException.from(e);
      }
      missingReference = missing.getMessage();
      String warning = "warning: only the stored vectors check this pack, since ";
      openDevice.progress.note(warning + missingReference);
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
    openDevice.working("building the CPU reference");
    return onTheHost(building::join);
  }

  @Override
  public void close() {
    kernels.values().forEach(HashKernel::close);
    kernels.clear();
    for (CompletableFuture<Reference> started : references.values()) {
      var _ = started.thenAccept(Reference::close);
    }
    if (--owner.usersOfTables == 0) {
      setup.close();
      Optional.ofNullable(owner.fill).ifPresent(PackProgram::close);
    }
  }

  /** Zeroes a CPU's local memory, unless the set-up kernels are sure to have left it clean. */
  public void clearLocalMemory() {
    if (!recipe.guarantees(Guarantee.CLEAN_SETUP) && !recipe.setup().isEmpty()) {
      openDevice.helpers.clearLocalMemory();
    }
  }

  public void freeTablesUnlessShared() {
    if (owner.usersOfTables == 1) {
      setup.close();
    }
  }

  /** Starts to build the CPU reference in the background. */
  public void startReference() {
    var _ = pack.algorithm().map(this::startReference);
  }

  private CompletableFuture<Reference> startReference(Algorithm algorithm) {
    if (owner.equals(this)) {
      return references.computeIfAbsent(
          algorithm, _ -> CompletableFuture.supplyAsync(algorithm::newReference));
    }
    CompletableFuture<Reference> owners =
        owner.startReference(owner.pack.algorithm().orElseThrow());
    return references.computeIfAbsent(
        algorithm, _ -> owners.thenApplyAsync(algorithm::referenceBeside));
  }

  private <T> T onTheHost(Supplier<T> work) {
    return openDevice.turns.onTheHost(() -> openDevice.watchdog.awaitReference(work));
  }
}
