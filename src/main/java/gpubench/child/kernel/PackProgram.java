package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Argument;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.system.error.CompileException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The entry points of one role of a pack, compiled and loaded on a device. They may come from
 * several sources. If a macro holds the dataset's size, each size is compiled when it is first
 * launched.
 */
public final class PackProgram implements AutoCloseable {
  // Even an empty launch reads its tables, so its scratch buffer holds the largest fixed one.
  private static final int SCRATCH_BYTES = 16384;
  private static final Expression DATASET_MIB = Expression.of("dataset_mib");
  private static final int MEMORY_BITS = 30;

  /** Whether each dataset size has binaries of its own. */
  public final boolean followsTheDataset;

  private final LoadedPack loaded;
  private final Device device;
  private final Role role;
  private final Shape shape;
  private final Invocation main;
  private final Map<Source, WatchedProgram> compiled = new HashMap<>();
  private final Map<Integer, Map<String, WatchedProgram>> byOriginBySize = new HashMap<>();
  private final long emptyLaunchNanos;
  private int users = 1;

  /** {@code compiler} builds the main kernel's source, and the device builds any others. */
  PackProgram(
      LoadedPack loaded, Role role, Shape shape, Function<Source, Device.Program> compiler) {
    this.loaded = loaded;
    this.role = role;
    this.shape = shape;
    device = loaded.openDevice.device;
    Pack pack = loaded.pack;
    if (!role.equals(Role.FILL)) {
      loaded.recipe.requireABatch(loaded.recipe.hash(role), shape.settings());
    }
    loaded.openDevice.working("compiling " + pack.title(role));
    List<Invocation> kernels = pack.kernels(role, device.info().lane());
    main = pack.mainKernel(role, device.info().lane());
    followsTheDataset =
        kernels.stream().anyMatch(kernel -> Variable.anyIsTheDatasetSize(kernel.compiledIn()));
    try {
      byOriginBySize.put(pack.sizeMib(), compile(pack.sizeMib(), compiler));
      long start = loaded.openDevice.clock.nanos();
      // Drivers put off part of the compiling and loading until the first launch.
      if (loaded.recipe.guarantees(Guarantee.STOPS_AT_COUNT)) {
        launchEmpty(kernels);
      }
      emptyLaunchNanos = loaded.openDevice.clock.nanos() - start;
    } catch (CompileException e) {
      compiled.values().forEach(WatchedProgram::close);
      throw e;
    }
  }

  /** Adds a user. The program stays loaded until each has closed it. */
  PackProgram shared() {
    users++;
    return this;
  }

  /** Returns the time that compiling and loading took, at the pack's own size. */
  public double buildMs() {
    Set<WatchedProgram> sources = new HashSet<>(atItsOwnSize().values());
    return (emptyLaunchNanos + sources.stream().mapToLong(source -> source.buildNanos).sum()) / 1e6;
  }

  /** Returns {@link #buildMs} for the main kernel's source alone. */
  public double mainBuildMs() {
    return (emptyLaunchNanos + mainSource().buildNanos) / 1e6;
  }

  /** Returns the facts of the main kernel's binary. */
  public Device.Binary binary() {
    return mainSource().binary(main.entry());
  }

  /** Returns the fewest items, in whole warps, at which a set-up kernel can stop. */
  int leastSlice(Invocation kernel) {
    return loaded.recipe.guarantees(Guarantee.STOPS_AT_COUNT)
        ? Reference.WARP
        : Invocation.wholeWarps(Pipeline.of(kernel).noncesPerGroup(shape.settings()));
  }

  /** Builds the hint to show if these kernels crash. gpubench's own kernels get none. */
  String faultHint(List<Invocation> kernels, String advice) {
    if (loaded.recipe.guarantees(Guarantee.KNOWN_ARGUMENTS)) {
      return "";
    }
    List<String> names =
        kernels.stream().map(each -> each.entry() + " (" + each.origin() + ")").toList();
    List<String> buffers = Invocation.buffersOf(kernels);
    return String.format(
        "The last of the pack's kernels to run was %s, which may have gone outside %s. %s",
        String.join(" or ", names),
        buffers.isEmpty() ? "its memory" : "the buffer " + String.join(" or ", buffers),
        advice);
  }

  /** Queues one entry point for that many nonces or items. Its buffers must have been refreshed. */
  public Device.Launch launch(
      Invocation kernel, int count, Scope scope, Device.@Nullable Buffer result) {
    return launchWith(kernel, count, scope, buffer -> loaded.buffers.argument(buffer, result));
  }

  private Device.Launch launchWith(
      Invocation kernel, int count, Scope scope, Function<Operand.Buffer, Argument> buffers) {
    Geometry geometry = kernel.geometry();
    Scope settings = shape.in(scope);
    Scope all = geometry.within(settings);
    Function<Operand, Argument> argument =
        operand ->
            switch (operand) {
              case Operand.Buffer buffer -> buffers.apply(buffer);
              case Operand.Contents contents -> loaded.buffers.argument(contents);
              case Operand.Local local ->
                  new Argument.Local(Math.max(1, local.bytes().value(all, MEMORY_BITS).intValue()));
              case Value value -> new Argument.ByValue(value.bytes(all));
            };
    WatchedProgram source = requireNonNull(at(scope).get(kernel.origin()));
    kernel.symbols().forEach((name, operand) -> source.setSymbol(name, argument.apply(operand)));
    Expression shared = geometry.sharedBytes();
    int sharedBytes = shared == null ? 0 : shared.value(all, MEMORY_BITS).intValue();
    var offset =
        geometry.offset().stream().map(at -> at.value(all, Long.SIZE).longValue()).toList();
    Grid grid =
        new Grid(
            geometry.groups(settings, count), geometry.groupSizes(settings), offset, sharedBytes);
    return source.launch(kernel.entry(), grid, kernel.arguments().stream().map(argument).toList());
  }

  /** Copies the globals that set-up kernels may have written, since each program has its own. */
  void takeVariablesOf(PackProgram fill, Scope scope) {
    for (WatchedProgram own : new LinkedHashSet<>(at(scope).values())) {
      new LinkedHashSet<>(fill.at(scope).values()).forEach(own::takeVariablesOf);
    }
  }

  /** Launches each with a count of 0, and waits. Only a built-in family's kernels can take that. */
  public void launchEmpty(List<Invocation> entries) {
    Scope scope = Scope.of(loaded.pack.vectors().header());
    for (Variable variable : Variable.values()) {
      scope = scope.with(variable, 0);
    }
    scope = scope.with(Variable.DATASET_BYTES, SCRATCH_BYTES);
    scope = scope.with(Variable.CACHE_BYTES, SCRATCH_BYTES);
    scope = scope.with(Variable.PART_SHIFT, SplitBuffer.UNSPLIT_SHIFT);
    try (Device.Buffer scratch = device.allocate(SCRATCH_BYTES)) {
      for (Invocation kernel : entries) {
        launchWith(kernel, 0, scope, _ -> Argument.of(scratch)).awaitNanos();
      }
    }
  }

  @Override
  public void close() {
    if (--users == 0) {
      compiled.values().forEach(WatchedProgram::close);
    }
  }

  /** Returns the compiled source of each kernel, by the kernel's origin, at the scope's size. */
  private Map<String, WatchedProgram> at(Scope scope) {
    return followsTheDataset
        ? byOriginBySize.computeIfAbsent(
            (int) DATASET_MIB.size(scope), mib -> compile(mib, device::compile))
        : atItsOwnSize();
  }

  private Map<String, WatchedProgram> atItsOwnSize() {
    return requireNonNull(byOriginBySize.get(loaded.pack.sizeMib()));
  }

  private WatchedProgram mainSource() {
    return requireNonNull(atItsOwnSize().get(main.origin()));
  }

  private Map<String, WatchedProgram> compile(int mib, Function<Source, Device.Program> ofTheMain) {
    Map<String, WatchedProgram> byOrigin = new LinkedHashMap<>();
    for (var each : loaded.pack.sources(role, shape, mib).entrySet()) {
      List<Invocation> kernels = each.getValue();
      Function<Source, Device.Program> compiler =
          kernels.contains(main) ? ofTheMain : device::compile;
      WatchedProgram program =
          compiled.computeIfAbsent(each.getKey(), source -> build(source, kernels, compiler));
      kernels.forEach(kernel -> byOrigin.put(kernel.origin(), program));
    }
    return byOrigin;
  }

  private WatchedProgram build(
      Source source, List<Invocation> kernels, Function<Source, Device.Program> compiler) {
    OpenDevice openDevice = loaded.openDevice;
    Declarations declared = Declarations.NONE;
    Map<String, String> driverNames = Map.of();
    // CUDA does not check arguments, so a wrong list in a manifest would crash the process.
    if (!loaded.recipe.guarantees(Guarantee.KNOWN_ARGUMENTS)) {
      declared = openDevice.watchdog.compiling(() -> device.inspect(source));
      driverNames = Signatures.match(source, declared, kernels, shape);
    }
    return new WatchedProgram(openDevice, () -> compiler.apply(source), declared, driverNames);
  }
}
