package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.Progress;
import gpubench.child.ChildBench;
import gpubench.device.DeviceInfo;
import gpubench.option.Arguments;
import gpubench.pack.Pack;
import gpubench.step.TuningPlan;
import gpubench.task.Bench;
import gpubench.task.ChooseDevices;
import gpubench.task.Open;
import gpubench.task.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** A command that takes the shared options. It fails by throwing a {@link BenchException}. */
abstract class BenchCommand implements Runnable {
  static final String TO_LOAD_A_PACK =
      "--pack --set --lane --device --binding --cuda-arch --shape --tune";

  final UploadOptions upload = new UploadOptions(System.getenv());
  final Terminal terminal;

  private final String used;
  private @Nullable Arguments arguments;

  /** {@code used} names the shared options that have an effect. If it is empty, all do. */
  BenchCommand(Terminal terminal, String used) {
    this.terminal = terminal;
    this.used = used;
  }

  CommandLine withSharedOptions() {
    CommandLine line = new CommandLine(this);
    CommandSpec spec = line.getCommandSpec();
    arguments =
        new Arguments(
            spec,
            RunOptions.ALL,
            flag -> used.isEmpty() || List.of(used.split(" ", -1)).contains(flag),
            System.getenv());
    Arguments.optionsOf(upload)
        .forEach(option -> spec.addOption(option.toBuilder().hidden(!used.isEmpty()).build()));
    return line;
  }

  Arguments arguments() {
    return requireNonNull(arguments);
  }

  PackOptions packs() {
    return arguments().into(new PackOptions());
  }

  DeviceOptions devices() {
    return arguments().into(new DeviceOptions());
  }

  TuningPlan tuning() {
    return arguments().into(new TuningOptions()).plan();
  }

  OutputOptions output() {
    return arguments().into(new OutputOptions());
  }

  Bench startBench() {
    return startBench(terminal);
  }

  Bench startBench(Progress progress) {
    return ChildBench.start(target(), ChildBench.Caches.ON, progress);
  }

  /** Opens the one device that the options choose. */
  DeviceInfo open(Bench bench, Pack pack) {
    DeviceInfo device =
        bench.call(new ChooseDevices(DeviceOptions.single(devices().suiting(pack)))).getFirst();
    bench.call(new Open(device));
    device.notes().forEach(note -> terminal.note("note: " + note));
    return device;
  }

  private Target target() {
    return arguments().into(new TargetOptions()).target();
  }
}
