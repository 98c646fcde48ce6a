package gpubench.bench;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A compiled program whose compile and launches all have the watchdog's deadlines. */
final class WatchedProgram implements AutoCloseable {
  private final Watchdog watchdog;
  private final Device.Program program;
  private final long compileNanos;
  private final Map<String, Device.Kernel> kernels = new HashMap<>();

  WatchedProgram(Device device, Watchdog watchdog, Source source) {
    this.watchdog = watchdog;
    watchdog.beforeCompile();
    long start = System.nanoTime();
    program = device.compile(source);
    compileNanos = System.nanoTime() - start;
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
