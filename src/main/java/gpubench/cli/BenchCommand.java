package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.run.option.Arguments;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.TuningPlan;
import gpubench.system.Progress;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * A command that takes the shared options. It accepts them all, so that a script can pass one set
 * to every command, and names in one line those that it did not use. It fails by throwing a {@link
 * BenchException}.
 */
abstract class BenchCommand implements Runnable {
  static final String TO_LOAD_A_PACK =
      "--pack --set --lane --device --binding --cuda-arch --shape --tune";

  final UploadOptions upload = new UploadOptions(System.getenv());
  final Terminal terminal;

  private final String used;
  private final Set<String> unused = new HashSet<>();
  private @Nullable Arguments arguments;
  private boolean unusedWereNamed;

  /** {@code used} names the shared options that have an effect. If it is empty, all do. */
  BenchCommand(Terminal terminal, String used) {
    this.terminal = terminal;
    this.used = used;
  }

  CommandLine withSharedOptions() {
    CommandLine line = new CommandLine(this);
    CommandSpec spec = line.getCommandSpec();
    Predicate<String> isUsed =
        flag -> used.isEmpty() || List.of(used.split(" ", -1)).contains(flag);
    arguments = new Arguments(spec, RunOptions.ALL, isUsed, System.getenv());
    for (OptionSpec option : Arguments.optionsOf(upload)) {
      spec.addOption(option.toBuilder().hidden(!isUsed.test(option.longestName())).build());
    }
    spec.options().stream()
        .filter(OptionSpec::hidden)
        .map(OptionSpec::longestName)
        .forEach(unused::add);
    return line;
  }

  /** Records shared options that the command can use, but has no use for this time. */
  void ignore(String... flags) {
    unused.addAll(List.of(flags));
  }

  /** Records that the command uses no shared option but these, which spaces separate. */
  void ignoreAllBut(String flags) {
    Stream.concat(RunOptions.ALL.stream(), Arguments.optionsOf(upload).stream())
        .map(OptionSpec::longestName)
        .filter(flag -> !List.of(flags.split(" ", -1)).contains(flag))
        .forEach(unused::add);
  }

  /** For a command that runs one variant of a kernel and does not search for the best. */
  void ignoreAllButThePinOf(String flag, TuningPlan.Choice choice) {
    if (choice.search()) {
      ignore(flag);
    }
    String pinnedShape = choice.variant().shape();
    if (pinnedShape != null && !pinnedShape.equals(target().shape())) {
      ignore("--shape");
    }
  }

  void ignoreCudaArchOn(DeviceInfo device) {
    if (device.lane() != Lane.Name.CUDA) {
      ignore("--cuda-arch");
    }
  }

  /** Returns the line that names the options which were given to no effect, if there are any. */
  Optional<String> unusedOptions() {
    List<String> names = arguments().withoutEffect(unused::contains);
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of("note: not used by this command: " + String.join(", ", names) + ".");
  }

  /** Prints that line once. {@link Main} calls this as the command ends. */
  void nameUnusedOptions() {
    if (!unusedWereNamed) {
      unusedWereNamed = true;
      unusedOptions().ifPresent(terminal::note);
    }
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
    return ChildStarter.JVMS.start(target(), ChildStarter.Caches.ON, progress);
  }

  /** Opens the one device that the options choose. */
  DeviceInfo open(Bench bench, Pack pack) {
    DeviceInfo device =
        bench.call(new ChooseDevices(DeviceOptions.single(devices().suiting(pack)))).getFirst();
    bench.call(new Open(device));
    ignoreCudaArchOn(device);
    device.notes().forEach(note -> terminal.note("note: " + note));
    return device;
  }

  private Target target() {
    return arguments().into(new TargetOptions()).target();
  }
}
