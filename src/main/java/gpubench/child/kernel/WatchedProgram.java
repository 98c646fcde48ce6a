package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.device.Source;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.system.Awaited;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A compiled program whose compile and launches all have the watchdog's deadlines. */
public final class WatchedProgram implements AutoCloseable {
  // PoCL generates the code at the first launch. With many barriers, that far outlasts the compile.
  private static final long CPU_COMPILE_NANOS = 20_000_000_000L;
  private static final int CPU_COMPILE_FACTOR = 10;

  /** How long the compile took. */
  final long buildNanos;

  private final Watchdog watchdog;
  private final Device.Program program;
  private final boolean cpu;

  private final Map<String, Device.Kernel> kernels = new HashMap<>();

  public WatchedProgram(OpenDevice openDevice, Source source) {
    this(openDevice, () -> openDevice.device().compile(source));
  }

  WatchedProgram(OpenDevice openDevice, Supplier<Device.Program> compile) {
    watchdog = openDevice.watchdog();
    cpu = openDevice.isCpu();
    long start = openDevice.clock().nanos();
    program = watchdog.compiling(compile);
    buildNanos = openDevice.clock().nanos() - start;
  }

  /** A file under kernels/ that needs nothing but platform.h. */
  public static WatchedProgram helper(
      OpenDevice openDevice, String title, String file, int groupSize) {
    return new WatchedProgram(
        openDevice,
        Source.of(
            title,
            Shape.prelude(Map.of("GROUP_SIZE", groupSize))
                + Packs.builtInSource("common/platform.h")
                + Packs.builtInSource(file)));
  }

  public Device.Launch launch(String entry, Grid grid, List<Argument> arguments) {
    boolean first = !kernels.containsKey(entry);
    long compileNanos = cpu ? CPU_COMPILE_NANOS + CPU_COMPILE_FACTOR * buildNanos : buildNanos;
    return watchdog.watch(
        () -> kernels.computeIfAbsent(entry, program::kernel).launch(grid, arguments),
        first && cpu ? Awaited.FIRST_LAUNCH : Awaited.LAUNCH,
        first ? compileNanos : 0);
  }

  void setSymbol(String name, Argument value) {
    program.setSymbol(name, value);
  }

  void copySymbol(WatchedProgram from, String name, int bytes) {
    program.copySymbol(from.program, name, bytes);
  }

  /** A driver may compile again to produce the binary, so this has the deadline of a compile. */
  Device.Binary binary(String entry) {
    watchdog.beforeCompile();
    return program.binary(entry);
  }

  @Override
  public void close() {
    program.close();
  }
}
