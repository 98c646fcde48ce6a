package gpubench.cli;

import gpubench.bench.Bench;
import gpubench.child.ChildBench;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import picocli.CommandLine.Mixin;

/** A command that takes the shared options. It fails by throwing a {@link BenchException}. */
abstract class BenchCommand implements Runnable {
  @Mixin final Options options = new Options(System.getenv());
  @Mixin final UploadOptions upload = new UploadOptions(System.getenv());
  final Terminal terminal;

  BenchCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  Bench startBench() {
    return ChildBench.start(options.target(), ChildBench.Caches.ON, terminal);
  }

  /** Opens the one device that the options choose. */
  DeviceInfo open(Bench bench, Pack pack) {
    DeviceInfo device = bench.choose(options.oneDevice(pack)).getFirst();
    bench.open(device);
    device.notes().forEach(note -> terminal.note("note: " + note));
    return device;
  }
}
