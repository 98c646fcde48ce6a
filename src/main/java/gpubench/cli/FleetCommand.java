package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.cli.CompareCommand.RegressionOptions;
import gpubench.fleet.Fleet;
import gpubench.fleet.FleetPlan;
import gpubench.fleet.HostsFile;
import gpubench.fleet.SlurmRequest;
import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.run.step.RunPlan;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(
    name = "fleet",
    sortOptions = false,
    abbreviateSynopsis = true,
    showEndOfOptionsDelimiterInUsageHelp = true,
    description = "The benchmark on many machines at once, over SSH or through Slurm.")
final class FleetCommand implements Runnable {
  private static final Duration TO_STOP_AND_FETCH = Duration.ofMinutes(2);
  private static final double USUAL_WAIT_SECONDS = 120;

  @Option(
      names = "--hosts",
      paramLabel = "FILE",
      description =
          "One host a line: user@host, user@host:label, ssh://user@host:port label, an alias, or an"
              + " ssh command.")
  private @Nullable Path hosts;

  @Option(
      names = "--slurm",
      description = "Submits jobs with sbatch instead. The nodes must see --out.")
  private boolean slurm;

  @Option(
      names = "--resume",
      paramLabel = "DIR",
      description = "Goes on with that fleet's folder, and repeats nothing that finished.")
  private @Nullable Path resume;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where results.md and the fleet's folder go (the current folder).")
  private @Nullable Path out;

  @Option(
      names = "--ssh-config",
      paramLabel = "FILE",
      description = "A configuration for ssh (your own).")
  private @Nullable Path sshConfig;

  @Option(
      names = "--remote-dir",
      paramLabel = "DIR",
      description = "Where a host keeps the folder gpubench-fleet (the home folder).")
  private String remoteDir = "";

  @Option(
      names = "--bundle",
      paramLabel = "FILE",
      description = "The bundle to send (this program's own, or a new one).")
  private @Nullable Path bundle;

  @Option(
      names = "--parallel",
      converter = HostCount.class,
      paramLabel = "N",
      description = "Hosts at a time (64).")
  private int parallel = 64;

  @Option(
      names = "--wait",
      converter = Wait.class,
      paramLabel = "T",
      description =
          "How long to wait for a host's sshd (120 seconds), or for a job to leave the queue (no"
              + " limit).")
  private @Nullable Double waitSeconds;

  @Option(
      names = "--deadline",
      converter = Converters.Seconds.class,
      paramLabel = "T",
      description = "When a remote run ends by itself, such as 30m (worked out from the run).")
  private @Nullable Double deadlineSeconds;

  @Option(
      names = "--baseline",
      paramLabel = "DIR",
      description = "Compares each host with its run in that earlier folder.")
  private @Nullable Path baseline;

  @Mixin private final RegressionOptions regression = new RegressionOptions();
  @Mixin private final SlurmOptions slurmOptions = new SlurmOptions();

  @CommandLine.Parameters(
      paramLabel = "RUN-OPTION",
      description =
          "After --: the options of each host's run, such as --quick, or 'study' with its packs and"
              + " options.")
  private List<String> runOptions = new ArrayList<>();

  @CommandLine.Spec @Nullable CommandSpec spec;

  private final Terminal terminal;
  private final Map<String, String> environment;

  static final class HostCount extends Converters.Converter<Integer> {
    HostCount() {
      super(value -> value.integer(1, 1024));
    }
  }

  static final class Wait extends Converters.Converter<Double> {
    Wait() {
      super(value -> value.is("0") ? 0 : value.seconds());
    }
  }

  FleetCommand(Terminal terminal, Map<String, String> environment) {
    this.environment = environment;
    this.terminal = terminal;
  }

  @Override
  public void run() {
    RemoteRun run = readOptions();
    Optional<Destination> destination = run.command.destination();
    CompletableFuture<Boolean> concluded = new CompletableFuture<>();
    try (Fleet fleet =
        resume != null ? Fleet.resume(resume, terminal) : create(run, destination.isPresent())) {
      GivenOptions.noteUnused(unusedOptions(run), terminal);
      Shutdown.atExit(() -> stopAndFetch(fleet, concluded), TO_STOP_AND_FETCH);
      Upload.after(
          () -> runToTheEnd(fleet, destination.isPresent()),
          () -> List.of(fleet.path()),
          destination,
          terminal);
    } finally {
      concluded.complete(true);
    }
  }

  private void runToTheEnd(Fleet fleet, boolean uploads) {
    fleet.run(summary -> summary.forEach(terminal::println));
    if (!uploads && fleet.wasToUpload()) {
      terminal.note(
          "warning: nothing was uploaded, since the URL is never stored. Use 'gpubench upload' on"
              + " the fleet's folder.");
    }
    fleet.requireSuccess();
  }

  /**
   * Handles a signal. After a SIGKILL of the launcher the remote runs go on, so they can be
   * resumed.
   */
  private void stopAndFetch(Fleet fleet, CompletableFuture<Boolean> concluded) {
    if (Shutdown.isOrphaned()) {
      return;
    }
    fleet.stop();
    if (!concluded.isDone()) {
      terminal.note("interrupted: stopping the runs, and fetching what they measured");
    }
    concluded.join();
  }

  /** Refuses options that do not go together, and returns what the hosts are to run. */
  RemoteRun readOptions() {
    GivenOptions given = new GivenOptions(requireNonNull(spec), Map.of());
    if (Stream.of(hosts != null, slurm, resume != null).filter(Boolean::booleanValue).count()
        != 1) {
      throw new BadInputException(
          "fleet takes one of --hosts FILE, --slurm and --resume DIR. See 'gpubench fleet"
              + " --help'.");
    }
    boolean onlyAUrlFollows =
        runOptions.stream().allMatch(word -> word.matches("(?s)--upload-url(=.*)?|https?://.*"));
    int ownOptions = spec.commandLine().getParseResult().matchedOptions().size();
    if (resume != null && (ownOptions > 1 || !onlyAUrlFollows)) {
      throw new BadInputException(
          "--resume goes on with the options that the fleet was started with. Leave out all others"
              + " but -- --upload-url.");
    }
    if (!slurm && given.isOnTheLine("--partition", "--nodes", "--gpus", "--gpu-type", "--sbatch")) {
      throw new BadInputException(
          "--partition, --nodes, --gpus, --gpu-type and --sbatch are for --slurm. Over SSH, put"
              + " --device all after -- for every card.");
    }
    if (slurm && given.isOnTheLine("--ssh-config", "--remote-dir")) {
      throw new BadInputException(
          "--ssh-config and --remote-dir are for --hosts. Slurm's jobs work under --out.");
    }
    RemoteRun run = new RemoteRun(runOptions, environment, resume != null, terminal);
    if (out != null && run.command.given().isOnTheLine("--out")) {
      throw new BadInputException(
          "--out is given twice, before and after --. Keep only the first.");
    }
    return run;
  }

  List<String> unusedOptions(RemoteRun run) {
    GivenOptions given = new GivenOptions(requireNonNull(spec), Map.of());
    given.ignoreIf(baseline == null, "--threshold", "--guard-compile");
    return Stream.concat(given.unused().stream(), run.command.given().unused().stream()).toList();
  }

  private Fleet create(RemoteRun run, boolean uploads) {
    List<RunPlan> runPlans = run.plans();

    if (sshConfig != null
        && !sshConfig.toString().matches("none|/dev/null")
        && !Files.isRegularFile(sshConfig)) {
      throw Text.invalid("--ssh-config", sshConfig.toString(), "a file");
    }
    SlurmRequest.Jobs jobs =
        slurm
            ? slurmOptions
                .request()
                .resolve(
                    run.labelPrefix(),
                    FleetPlan.Workload.of(runPlans, List.of(), "", deadlineSeconds)
                        .deadlineSeconds())
            : null;
    List<String> arguments = run.hostArguments(jobs != null && jobs.gpus() > 1);
    String config = null;
    if (sshConfig != null) {
      config = sshConfig.toString().equals("none") ? "none" : sshConfig.toAbsolutePath().toString();
    }
    FleetPlan plan =
        new FleetPlan(
            jobs != null
                ? jobs.targets()
                : HostsFile.read(
                    requireNonNull(hosts),
                    run.labelPrefix(),
                    warning -> terminal.note("warning: " + warning)),
            FleetPlan.Workload.of(runPlans, arguments, run.labelPrefix(), deadlineSeconds),
            config,
            remoteDir,
            jobs == null ? null : jobs.options(),
            parallel,
            waitSeconds != null || slurm ? waitSeconds : Double.valueOf(USUAL_WAIT_SECONDS),
            baseline == null ? null : baseline.toAbsolutePath().toString(),
            regression.rules(),
            uploads);
    return Fleet.create(
        plan, bundle, run.localPacks(), out != null ? out : run.command.options().out(), terminal);
  }
}
