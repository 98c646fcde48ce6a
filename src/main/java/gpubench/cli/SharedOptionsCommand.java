package gpubench.cli;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.PackName;
import gpubench.pack.Packs;
import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunOptions;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.system.Progress;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * A command that accepts all the {@link SharedOptions}, so that a script can pass one set of
 * options to every command. No option is dropped silently. The command checks every value, and then
 * honours the option, refuses it, or names it in one line as not used.
 *
 * <p>A subclass lists the options that it can use in its constructor, and its help shows only
 * those. If it finds later that an option has no effect, such as --cuda-arch on an OpenCL device,
 * it calls {@code ignore("--cuda-arch")}.
 */
abstract class SharedOptionsCommand extends BaseCommand {
  /** The options that every command uses which loads a pack onto a device. */
  static final String TO_LOAD_A_PACK =
      "--pack --set --lane --device --binding --cuda-arch --shape --tune";

  final SharedOptions shared = new SharedOptions();

  @SuppressWarnings("NullAway.Init") // readOptions() sets it.
  RunOptions options;

  /** Where the finished results are sent, or empty if they are not. */
  Optional<Destination> destination = Optional.empty();

  private final List<OptionSpec> sharedSpecs =
      CommandSpec.forAnnotatedObjectLenient(shared).options();
  private final List<String> usedFlags;
  private boolean unusedWereNamed;

  /** Makes a command that uses every shared option. */
  SharedOptionsCommand() {
    usedFlags = sharedSpecs.stream().map(OptionSpec::longestName).toList();
  }

  /** Makes a command that uses only these shared options, which spaces separate. */
  SharedOptionsCommand(String usedFlags) {
    this.usedFlags = List.of(usedFlags.split(" ", -1));
  }

  /** Does the command's work, once its options have been read. */
  abstract void execute();

  /** Returns the command's parser, which has the command's own options and the shared ones. */
  @Override
  CommandLine parser(Terminal terminal, Map<String, String> environment) {
    CommandLine line = super.parser(terminal, environment);
    for (OptionSpec option : sharedSpecs) {
      String flag = option.longestName();
      // A command may give a flag a meaning of its own, as gate does with --programs.
      if (spec.findOption(flag) == null) {
        boolean unused = !usedFlags.contains(flag);
        add(option.toBuilder().hidden(unused).build());
        ignoreIf(unused, flag);
      }
    }
    return line;
  }

  /** Parses arguments that are not this process's own: a fleet's run, or a study's stored ones. */
  void parse(List<String> arguments, Terminal terminal, Map<String, String> environment) {
    CommandLine line = Main.configured(parser(terminal, environment));
    line.setCommandName("gpubench " + line.getCommandName());
    line.parseArgs(arguments.toArray(String[]::new));
  }

  @Override
  public final void run() {
    readOptions();
    execute();
  }

  /**
   * Builds the {@link #options}, and checks the values that picocli could not. It touches no
   * device. A subclass adds its own refusals, and ignores what its other options make pointless.
   */
  void readOptions() {
    readVariables();
    // Nothing else would check these three if the command does not use them.
    shared.assignments();
    if (isIgnored("--pack") && isOnTheLine("--pack")) {
      Packs.find(packName());
    }
    if (isOnTheLine("--upload-url")) {
      shared.upload.destination(environment);
    }
    if (!isIgnored("--upload-url")) {
      destination = shared.upload.afterARun(environment);
      ignoreIf(destination.isEmpty(), "--upload-url");
    }

    options = buildOptions();
    shared.requireOneShape();
    TuningPlan tuning = options.tuning();
    ignoreIf(!tuning.honest().search() && !tuning.inline().search(), "--tune-seconds");
    boolean noCompileTimes = !options.later().compileTimes();
    ignoreIf(noCompileTimes && !isIgnored("--no-compile-times"), "--iter");
  }

  /** Returns the options with their defaults, and with the second pack loaded if it is needed. */
  RunOptions buildOptions() {
    Setting second = new Setting(origin("--pack2"), shared.secondPack);
    boolean needed = !isIgnored("--pack2") || isOnTheLine("--pack2");
    return shared.build(needed && !second.is("none") ? Packs.find(second) : null);
  }

  /** Returns the shared options that the user gave, as arguments. An upload's URL is secret. */
  List<String> argumentsWithout(Collection<String> leftOut) {
    return sharedSpecs.stream()
        .map(OptionSpec::longestName)
        .filter(flag -> !leftOut.contains(flag) && !flag.equals("--upload-url"))
        .flatMap(flag -> arguments(flag).stream())
        .toList();
  }

  /** Records that the command uses no shared option but these. */
  void ignoreAllBut(String... flags) {
    for (OptionSpec option : sharedSpecs) {
      ignoreIf(!List.of(flags).contains(option.longestName()), option.longestName());
    }
  }

  /** Prints the line of unused options, unless it was printed before. {@link Main} calls this. */
  void nameUnusedOptions() {
    if (!unusedWereNamed) {
      unusedWereNamed = true;
      noteUnused(unused());
    }
  }

  Setting packName() {
    return new Setting(origin("--pack"), shared.pack);
  }

  /** Loads the pack of --pack, with the values of --set. */
  Pack loadPack() {
    Pack pack = load(packName());
    if (!isIgnored("--dataset-mib")) {
      options.requireNoOtherSize(
          pack, PackName.of(packName()).assignmentsWith(shared.assignments()));
    }
    return pack;
  }

  /** Loads a pack with the values that its name and --set give. */
  Pack load(Setting name) {
    return PackName.of(name).load(shared.assignments());
  }

  /** Does the work, prints its results however it ends, and then uploads its folders. */
  void measureAndUpload(
      Runnable work, Runnable onSignal, Runnable print, Supplier<List<Path>> folders) {
    Runnable report =
        () -> {
          terminal.eraseActivity();
          print.run();
        };
    Upload.after(
        () -> Shutdown.reportAfter(work, onSignal, report), folders, destination, terminal);
  }

  /** Refuses several devices, for a command that drives one. */
  void requireOneDevice() {
    if (options.devices().asksForSeveral()) {
      throw Text.invalid(
          "--device",
          options.devices().deviceOption(),
          "one device's number, since only run, study, gate and health take several");
    }
  }

  Bench startBench(Progress progress) {
    return ChildStarter.JVMS.start(options.target(), ChildStarter.Caches.ON, progress);
  }

  /** Opens the one device that the options choose. */
  DeviceInfo open(Bench bench, Pack pack) {
    DeviceInfo device = bench.call(new ChooseDevices(options.devicesFor(pack))).getFirst();
    bench.call(new Open(device));
    ignoreCudaArchOn(device);
    device.notes().forEach(note -> terminal.note("note: " + note));
    return device;
  }

  void ignoreCudaArchOn(DeviceInfo device) {
    ignoreIf(device.lane() != Lane.Name.CUDA, "--cuda-arch");
  }

  /** A run that times the compilers uses --cuda-arch on any GPU, whichever lane it measures. */
  void ignoreCudaArchOn(DeviceInfo device, boolean timesCompilers) {
    if (!timesCompilers || device.kind() == DeviceInfo.Kind.CPU) {
      ignoreCudaArchOn(device);
    }
  }
}
