package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Argument;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.device.Source;
import gpubench.system.Awaited;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One source, compiled and loaded on a device. Its compile and its launches all run under the
 * {@link Watchdog}'s deadlines. Callers use the source's names for its entry points and symbols,
 * which a C++ compiler may have mangled.
 */
public final class WatchedProgram implements AutoCloseable {
  // PoCL generates the code at the first launch. With many barriers, that far outlasts the compile.
  private static final long CPU_COMPILE_NANOS = 20_000_000_000L;
  private static final int CPU_COMPILE_FACTOR = 10;

  /** How long the compile took. */
  final long buildNanos;

  private final Watchdog watchdog;
  private final Device.Program program;
  private final boolean cpu;
  private final Declarations declared;
  private final Map<String, String> driverNames;
  private final Map<String, Object> symbolValues = new HashMap<>();
  private final Map<String, Device.Kernel> kernels = new HashMap<>();

  public WatchedProgram(OpenDevice openDevice, Source source) {
    this(openDevice, () -> openDevice.device.compile(source), Declarations.NONE, Map.of());
  }

  WatchedProgram(
      OpenDevice openDevice,
      Supplier<Device.Program> compile,
      Declarations declared,
      Map<String, String> driverNames) {
    this.declared = declared;
    this.driverNames = driverNames;
    watchdog = openDevice.watchdog;
    cpu = openDevice.isCpu();
    long start = openDevice.clock.nanos();
    program = watchdog.compiling(compile);
    buildNanos = openDevice.clock.nanos() - start;
  }

  /** Returns the buffers and then the 32-bit numbers, as a list that the caller may add to. */
  public static List<Argument> arguments(List<Device.Buffer> buffers, int... numbers) {
    List<Argument> arguments = new ArrayList<>();
    buffers.forEach(buffer -> arguments.add(Argument.of(buffer)));
    IntStream.of(numbers).forEach(number -> arguments.add(Argument.u32(number)));
    return arguments;
  }

  public Device.Launch launch(String name, Grid grid, List<Argument> arguments) {
    String entry = driverNames.getOrDefault(name, name);
    boolean first = !kernels.containsKey(entry);
    long compileNanos = cpu ? CPU_COMPILE_NANOS + CPU_COMPILE_FACTOR * buildNanos : buildNanos;
    return watchdog.watch(
        () -> kernels.computeIfAbsent(entry, program::kernel).launch(grid, arguments),
        first && cpu ? Awaited.FIRST_LAUNCH : Awaited.LAUNCH,
        first ? compileNanos : 0);
  }

  /** Setting a symbol waits for the queue, so a constant that would not change is left alone. */
  void setSymbol(String name, Argument value) {
    String symbol = driverNames.getOrDefault(name, name);
    Object content =
        value instanceof Argument.ByValue(byte[] bytes) ? ByteBuffer.wrap(bytes) : value;
    boolean changed = !content.equals(symbolValues.put(name, content));
    if (changed || !requireNonNull(declared.symbols().get(symbol)).constant()) {
      program.setSymbol(symbol, value);
    }
  }

  /** Copies the global variables that the other program's kernels may have written. */
  void takeVariablesOf(WatchedProgram other) {
    for (String name : declared.symbols().keySet()) {
      var symbol = requireNonNull(declared.symbols().get(name));
      boolean inBoth = symbol.equals(other.declared.symbols().get(name));
      if (inBoth && !symbol.constant() && symbol.blank()) {
        program.copySymbol(other.program, name, symbol.bytes());
      }
    }
  }

  /** A driver may compile again to produce the binary, so this has the deadline of a compile. */
  Device.Binary binary(String entry) {
    watchdog.beforeCompile();
    return program.binary(driverNames.getOrDefault(entry, entry));
  }

  @Override
  public void close() {
    program.close();
  }
}
