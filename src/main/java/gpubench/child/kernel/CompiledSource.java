package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Argument;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.device.Source;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Invocation;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One source of a pack, loaded on a device, with the driver's names for its kernels and symbols.
 */
final class CompiledSource implements AutoCloseable {
  private final WatchedProgram program;
  private final Declarations declared;
  private final Map<String, String> driverNames;
  private final Map<String, Object> symbolValues = new HashMap<>();
  private final long buildNanos;

  CompiledSource(
      LoadedPack loaded,
      Source source,
      List<Invocation> kernels,
      Shape shape,
      Function<Source, Device.Program> compiler) {
    Device device = loaded.openDevice().device();
    Watchdog watchdog = loaded.openDevice().watchdog();
    boolean known = loaded.recipe().guarantees(Guarantee.KNOWN_ARGUMENTS);
    // CUDA takes arguments on trust, and a wrong list would crash the process.
    declared = known ? Declarations.NONE : watchdog.compiling(() -> device.inspect(source));
    driverNames = known ? Map.of() : Signatures.match(source, declared, kernels, shape);
    long start = System.nanoTime();
    program = new WatchedProgram(device, watchdog, () -> compiler.apply(source));
    buildNanos = System.nanoTime() - start;
  }

  long buildNanos() {
    return buildNanos;
  }

  Device.Binary binary(String entry) {
    return program.binary(driverName(entry));
  }

  Device.Launch launch(String entry, Grid grid, List<Argument> arguments) {
    return program.launch(driverName(entry), grid, arguments);
  }

  /** Setting a symbol waits for the queue, so a constant that would not change is left alone. */
  void setSymbol(String name, Argument value) {
    Object content =
        value instanceof Argument.ByValue(byte[] bytes) ? ByteBuffer.wrap(bytes) : value;
    if (!content.equals(symbolValues.put(name, content))
        || !requireNonNull(declared.symbols().get(driverName(name))).constant()) {
      program.setSymbol(driverName(name), value);
    }
  }

  /** Copies over the globals that the other's kernels may have written. */
  void takeVariablesOf(CompiledSource other) {
    declared
        .symbols()
        .forEach(
            (name, symbol) -> {
              if (!symbol.constant()
                  && symbol.blank()
                  && symbol.equals(other.declared.symbols().get(name))) {
                program.copySymbol(other.program, name, symbol.bytes());
              }
            });
  }

  @Override
  public void close() {
    program.close();
  }

  private String driverName(String name) {
    return driverNames.getOrDefault(name, name);
  }
}
