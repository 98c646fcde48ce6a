package gpubench.bench;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A compiled program whose compile and launches all have the watchdog's deadlines. */
final class WatchedProgram implements AutoCloseable {
  // PoCL generates the code at the first launch, which with many barriers dwarfs its compile.
  private static final long CPU_COMPILE_NANOS = 20_000_000_000L;

  private final Watchdog watchdog;
  private final Device.Program program;
  private final long compileNanos;
  private final Map<String, Device.Kernel> kernels = new HashMap<>();

  WatchedProgram(Device device, Watchdog watchdog, Source source) {
    this.watchdog = watchdog;
    watchdog.beforeCompile();
    long start = System.nanoTime();
    program = device.compile(source);
    long nanos = System.nanoTime() - start;
    compileNanos =
        device.info().kind() == DeviceInfo.Kind.CPU ? Math.max(nanos, CPU_COMPILE_NANOS) : nanos;
  }

  Device.Launch launch(
      String entry, int groups, int groupSize, long globalOffset, List<Argument> arguments) {
    return watchdog.watch(
        () ->
            kernels
                .computeIfAbsent(entry, program::kernel)
                .launch(groups, groupSize, globalOffset, arguments),
        kernels.containsKey(entry) ? 0 : compileNanos);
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
