package gpubench.cli;

import gpubench.child.ChildBench;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.task.Bench;
import gpubench.task.ChooseDevices;
import gpubench.task.Open;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;

/** A command that takes the shared options. It fails by throwing a {@link BenchException}. */
abstract class BenchCommand implements Runnable {
  @Mixin final Options options = new Options(System.getenv());
  @Mixin final UploadOptions upload = new UploadOptions(System.getenv());
  final Terminal terminal;

  private final List<String> used;

  /** {@code used} names the shared options that have an effect. With none named, all do. */
  BenchCommand(Terminal terminal, String... used) {
    this.terminal = terminal;
    this.used = List.of(used);
  }

  /** Returns the command, with the shared options that it ignores left out of its help. */
  CommandLine withOwnHelp() {
    CommandLine line = new CommandLine(this);
    CommandSpec spec = line.getCommandSpec();
    spec.mixins().values().stream()
        .flatMap(mixin -> mixin.options().stream())
        .filter(option -> !used.isEmpty() && !used.contains(option.longestName()))
        .toList()
        .forEach(option -> spec.remove(option).addOption(option.toBuilder().hidden(true).build()));
    return line;
  }

  Bench startBench() {
    return ChildBench.start(options.target(), ChildBench.Caches.ON, terminal);
  }

  /** Opens the one device that the options choose. */
  DeviceInfo open(Bench bench, Pack pack) {
    DeviceInfo device = bench.call(new ChooseDevices(options.oneDevice(pack))).getFirst();
    bench.call(new Open(device));
    device.notes().forEach(note -> terminal.note("note: " + note));
    return device;
  }
}
