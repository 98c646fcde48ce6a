package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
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
  // PoCL generates the code at the first launch, which with many barriers dwarfs its compile.
  private static final long CPU_COMPILE_NANOS = 20_000_000_000L;
  private static final int CPU_COMPILE_FACTOR = 10;

  private final Watchdog watchdog;
  private final Device.Program program;
  private final boolean cpu;
  private final long compileNanos;
  private final Map<String, Device.Kernel> kernels = new HashMap<>();

  public WatchedProgram(Device device, Watchdog watchdog, Source source) {
    this(device, watchdog, () -> device.compile(source));
  }

  WatchedProgram(Device device, Watchdog watchdog, Supplier<Device.Program> compile) {
    this.watchdog = watchdog;
    long start = System.nanoTime();
    program = watchdog.compiling(compile);
    long nanos = System.nanoTime() - start;
    cpu = device.info().kind() == DeviceInfo.Kind.CPU;
    compileNanos = cpu ? CPU_COMPILE_NANOS + CPU_COMPILE_FACTOR * nanos : nanos;
  }

  /** A file under kernels/ that needs nothing but platform.h. */
  public static WatchedProgram helper(
      OpenDevice openDevice, String title, String file, int groupSize) {
    return new WatchedProgram(
        openDevice.device(),
        openDevice.watchdog(),
        Source.of(
            title,
            Shape.prelude(Map.of("GROUP_SIZE", groupSize))
                + Packs.builtInSource("common/platform.h")
                + Packs.builtInSource(file)));
  }

  public Device.Launch launch(String entry, Grid grid, List<Argument> arguments) {
    boolean first = !kernels.containsKey(entry);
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

  /** A driver may compile again to give it out. */
  Device.Binary binary(String entry) {
    watchdog.beforeCompile();
    return program.binary(entry);
  }

  @Override
  public void close() {
    program.close();
  }
}
