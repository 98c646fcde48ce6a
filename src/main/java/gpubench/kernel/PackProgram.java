package gpubench.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.Argument;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.Source;
import gpubench.hash.Reference;
import gpubench.pack.Shape;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Guarantee;
import gpubench.recipe.Invocation;
import gpubench.recipe.Operand;
import gpubench.recipe.Recipe;
import gpubench.recipe.Role;
import gpubench.recipe.Scope;
import gpubench.recipe.Value;
import gpubench.recipe.Variable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One of a pack's programs, loaded on a device. */
public final class PackProgram implements AutoCloseable {
  // Threads past the count still read, and this holds the largest table of a fixed size.
  private static final int SCRATCH_BYTES = 16384;

  private final Device device;
  private final WatchedProgram program;
  private final Shape shape;
  private final Recipe recipe;
  private final String mainEntry;
  private final Declarations declared;
  private final Map<String, String> driverNames;
  private final Map<String, Object> symbolValues = new HashMap<>();
  private final long buildNanos;
  private int users = 1;

  PackProgram(
      LoadedPack loaded, Role role, Shape shape, Function<Source, Device.Program> compiler) {
    this.shape = shape;
    device = loaded.openDevice().device();
    recipe = loaded.recipe();
    boolean known = recipe.guarantees(Guarantee.KNOWN_ARGUMENTS);
    List<Invocation> kernels = loaded.pack().kernels(role, device.info().lane());
    mainEntry =
        (role.equals(Role.FILL) && !recipe.setup().isEmpty()
                ? recipe.setup().getLast().invocation()
                : kernels.getLast())
            .entry();
    Source source = loaded.pack().source(role, shape);
    Watchdog watchdog = loaded.openDevice().watchdog();
    // CUDA takes arguments on trust, and a wrong list would crash the process.
    declared = known ? Declarations.NONE : watchdog.compiling(() -> device.inspect(source));
    driverNames = known ? Map.of() : Signatures.match(source, declared, kernels, shape);
    long start = System.nanoTime();
    program = new WatchedProgram(device, watchdog, () -> compiler.apply(source));
    try {
      // Drivers put off part of the compiling and loading until the first launch.
      if (recipe.guarantees(Guarantee.STOPS_AT_COUNT)) {
        launchEmpty(kernels);
      }
    } catch (BenchException e) {
      if (e.failure() == Failure.COMPILE_ERROR) {
        program.close();
      }
      throw e;
    }
    buildNanos = System.nanoTime() - start;
  }

  /** Adds a user. The program stays loaded until each has closed it. */
  PackProgram shared() {
    users++;
    return this;
  }

  /** Compiling and loading. */
  public double buildMs() {
    return buildNanos / 1e6;
  }

  /** Returns its facts, with the registers of the last stage or the last set-up kernel. */
  public Device.Binary binary() {
    return program.binary(driverName(mainEntry));
  }

  /** Rounds the count up to whole warps at which the kernel can stop. */
  int wholeGroups(Invocation kernel, int nonces) {
    int multiple =
        recipe.guarantees(Guarantee.STOPS_AT_COUNT)
            ? Reference.WARP
            : Invocation.wholeWarps(noncesPerGroup(kernel));
    return Math.ceilDiv(nonces, multiple) * multiple;
  }

  public Device.Launch launch(
      Invocation kernel, int nonces, Scope scope, Function<Operand.Buffer, Argument> buffers) {
    int groupSize = kernel.groupSize(shape.groupSize());
    Scope all =
        scope
            .with(Variable.GROUP_SIZE, groupSize)
            .with(Variable.NONCES_PER_THREAD, shape.noncesPerThread());
    Function<Operand, Argument> argument =
        operand ->
            switch (operand) {
              case Operand.Buffer buffer -> buffers.apply(buffer);
              case Value value -> new Argument.Value(value.bytes(all));
            };
    kernel.symbols().forEach((name, operand) -> setSymbol(name, argument.apply(operand)));
    return program.launch(
        driverName(kernel.entry()),
        Math.max(1, Math.ceilDiv(nonces, noncesPerGroup(kernel))),
        groupSize,
        kernel.globalOffset().value(all, Long.SIZE).longValue(),
        kernel.arguments().stream().map(argument).toList());
  }

  /**
   * Copies over the globals that set-up kernels may have written, since each program has its own.
   */
  void takeVariablesOf(PackProgram fill) {
    declared
        .symbols()
        .forEach(
            (name, symbol) -> {
              if (!symbol.constant()
                  && symbol.blank()
                  && symbol.equals(fill.declared.symbols().get(name))) {
                program.copySymbol(fill.program, name, symbol.bytes());
              }
            });
  }

  /** Launches each with a count of 0, and waits. Only a built-in family's kernels can take that. */
  public void launchEmpty(List<Invocation> entries) {
    Scope sizes =
        Scope.of("00".repeat(Algorithm.HEADER_BYTES))
            .with(Variable.DATASET_BYTES, SCRATCH_BYTES)
            .with(Variable.CACHE_BYTES, SCRATCH_BYTES)
            .with(Variable.PART_SHIFT, SplitBuffer.UNSPLIT_SHIFT)
            .with(Variable.NONCE, 0)
            .with(Variable.FIRST, 0)
            .with(Variable.COUNT, 0);
    try (Device.Buffer scratch = device.allocate(SCRATCH_BYTES)) {
      entries.forEach(kernel -> launch(kernel, 0, sizes, _ -> Argument.of(scratch)).awaitNanos());
    }
  }

  @Override
  public void close() {
    if (--users == 0) {
      program.close();
    }
  }

  private int noncesPerGroup(Invocation kernel) {
    return kernel.groupSize() != 0
        ? kernel.groupSize()
        : shape.groupSize() * shape.noncesPerThread();
  }

  private String driverName(String name) {
    return driverNames.getOrDefault(name, name);
  }

  // Setting a symbol waits for the queue, so a constant that would not change is left alone.
  private void setSymbol(String name, Argument value) {
    Object content = value instanceof Argument.Value(byte[] bytes) ? ByteBuffer.wrap(bytes) : value;
    if (!content.equals(symbolValues.put(name, content))
        || !requireNonNull(declared.symbols().get(driverName(name))).constant()) {
      program.setSymbol(driverName(name), value);
    }
  }
}
