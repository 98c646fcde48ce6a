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

  CompiledSource(
      LoadedPack loaded,
      Source source,
      List<Invocation> kernels,
      Shape shape,
      Function<Source, Device.Program> compiler) {
    OpenDevice openDevice = loaded.openDevice();
    boolean known = loaded.recipe().guarantees(Guarantee.KNOWN_ARGUMENTS);
    // CUDA does not check arguments, so a wrong list in a manifest would crash the process.
    declared =
        known
            ? Declarations.NONE
            : openDevice.watchdog().compiling(() -> openDevice.device().inspect(source));
    driverNames = known ? Map.of() : Signatures.match(source, declared, kernels, shape);
    program = new WatchedProgram(openDevice, () -> compiler.apply(source));
  }

  long buildNanos() {
    return program.buildNanos;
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

  /** Copies the global variables that the other source's kernels may have written. */
  void takeVariablesOf(CompiledSource other) {
    for (String name : declared.symbols().keySet()) {
      var symbol = requireNonNull(declared.symbols().get(name));
      if (!symbol.constant()
          && symbol.blank()
          && symbol.equals(other.declared.symbols().get(name))) {
        program.copySymbol(other.program, name, symbol.bytes());
      }
    }
  }

  @Override
  public void close() {
    program.close();
  }

  private String driverName(String name) {
    return driverNames.getOrDefault(name, name);
  }
}
