package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.cli.CompareCommand.RegressionOptions;
import gpubench.fleet.Fleet;
import gpubench.fleet.FleetPlan;
import gpubench.fleet.HostsFile;
import gpubench.fleet.SlurmRequest;
import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fleet",
    sortOptions = false,
    abbreviateSynopsis = true,
    showEndOfOptionsDelimiterInUsageHelp = true,
    description = "The benchmark on many machines at once, over SSH or through Slurm.")
final class FleetCommand extends BaseCommand {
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

  @Option(names = "--parallel", paramLabel = "N", description = "Hosts at a time (64).")
  private int parallel = 64;

  @Option(
      names = "--wait",
      paramLabel = "T",
      description =
          "How long to wait for a host's sshd (120 seconds), or for a job to leave the queue (no"
              + " limit).")
  private @Nullable Double waitSeconds;

  @Option(
      names = "--deadline",
      paramLabel = "T",
      description = "When a remote run ends by itself, such as 30m (worked out from the run).")
  private @Nullable Double deadlineSeconds;

  @Option(
      names = "--baseline",
      paramLabel = "DIR",
      description = "Compares each host with its run in that earlier folder.")
  private @Nullable Path baseline;

  @Mixin private final RegressionOptions regression = new RegressionOptions();

  @Option(
      names = "--partition",
      paramLabel = "P",
      description = "Slurm: the partition (the default one).")
  private @Nullable String partition;

  @Option(
      names = "--nodes",
      paramLabel = "N|LIST",
      description = "Slurm: how many nodes, or which, such as gpu[01-04]. Each gets a job (1).")
  private @Nullable String nodes;

  @Option(
      names = "--gpus",
      paramLabel = "N",
      description =
          "Slurm: GPUs on each node, all of which are measured (1, or 0 where it has none).")
  private @Nullable Integer gpus;

  @Option(
      names = "--gpu-type",
      paramLabel = "T",
      description = "Slurm: their type, as sinfo names it (any).")
  private @Nullable String gpuType;

  @Option(
      names = "--sbatch",
      paramLabel = "OPTION",
      description =
          "Slurm: one more option for sbatch, as in --sbatch=--account=lab. Repeat it for several.")
  private List<String> sbatchOptions = new ArrayList<>();

  @Parameters(
      paramLabel = "RUN-OPTION",
      description =
          "After --: the options of each host's run, such as --quick, or 'health' or 'study' with"
              + " its own arguments.")
  private List<String> runOptions = new ArrayList<>();

  @Override
  public void run() {
    RemoteRun run = readOptions();
    Optional<Destination> destination = run.command.destination;
    CompletableFuture<Boolean> concluded = new CompletableFuture<>();
    try (Fleet fleet =
        resume != null ? Fleet.resume(resume, terminal) : create(run, destination.isPresent())) {
      noteUnused(unusedOptions(run));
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
    fleet.run(terminal, summary -> summary.forEach(terminal::println));
    if (!uploads && fleet.plan().uploads()) {
      terminal.warn(
          "nothing was uploaded, since the URL is never stored. Use 'gpubench upload' on"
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
    if (!slurm && isOnTheLine("--partition", "--nodes", "--gpus", "--gpu-type", "--sbatch")) {
      throw new BadInputException(
          "--partition, --nodes, --gpus, --gpu-type and --sbatch are for --slurm. Over SSH, put"
              + " --device all after -- for every card.");
    }
    if (slurm && isOnTheLine("--ssh-config", "--remote-dir")) {
      throw new BadInputException(
          "--ssh-config and --remote-dir are for --hosts. Slurm's jobs work under --out.");
    }
    RemoteRun run = new RemoteRun(runOptions, environment, resume != null, terminal);
    if (baseline != null && run.command instanceof HealthCommand) {
      throw new BadInputException("a health check has no rate to compare. Leave out --baseline.");
    }
    if (out != null && run.command.isOnTheLine("--out")) {
      throw new BadInputException(
          "--out is given twice, before and after --. Keep only the first.");
    }
    return run;
  }

  List<String> unusedOptions(RemoteRun run) {
    ignoreIf(baseline == null, "--threshold", "--guard-compile");
    return Stream.concat(unused().stream(), run.command.unused().stream()).toList();
  }

  private Fleet create(RemoteRun run, boolean uploads) {
    FleetPlan.Workload workload = run.workload(false, deadlineSeconds);

    if (sshConfig != null
        && !sshConfig.toString().matches("none|/dev/null")
        && !Files.isRegularFile(sshConfig)) {
      throw Text.invalid("--ssh-config", sshConfig.toString(), "a file");
    }
    SlurmRequest.Jobs jobs = null;
    if (slurm) {
      jobs = slurmRequest().resolve(run.labelPrefix(), workload.deadlineSeconds());
      workload = jobs.gpus() > 1 ? run.workload(true, deadlineSeconds) : workload;
    }
    String config = null;
    if (sshConfig != null) {
      config = sshConfig.toString().equals("none") ? "none" : sshConfig.toAbsolutePath().toString();
    }
    FleetPlan plan =
        new FleetPlan(
            jobs != null
                ? jobs.targets()
                : HostsFile.read(requireNonNull(hosts), run.labelPrefix(), terminal::warn),
            workload,
            config,
            remoteDir,
            jobs == null ? null : jobs.options(),
            parallel,
            waitSeconds != null || slurm ? waitSeconds : Double.valueOf(USUAL_WAIT_SECONDS),
            baseline == null ? null : baseline.toAbsolutePath().toString(),
            regression.rules(),
            uploads);
    return Fleet.create(
        plan, bundle, run.localPacks(), out != null ? out : run.command.options.out(), terminal);
  }

  private SlurmRequest slurmRequest() {
    for (String option : sbatchOptions) {
      if (!option.matches("(?s)-.+")) {
        throw Text.invalid(
            "--sbatch", option, "one option with its value, such as --sbatch=--account=lab");
      }
      // sbatch would take the later of the two.
      if ((partition != null && option.matches("(?s)(--partition[= ]|-p).*"))
          || ((gpus != null || gpuType != null) && option.matches("(?s)--gres[= ].*"))) {
        throw Text.invalid(
            "--sbatch", option, "left out, since --partition, --gpus or --gpu-type sets the same");
      }
    }
    if (nodes != null && !nodes.matches("\\w[\\w.,\\[\\]-]*")) {
      throw Text.invalid("--nodes", nodes, "a count, or names such as gpu[01-04]");
    }
    return new SlurmRequest(
        partition,
        Objects.toString(nodes, "1"),
        gpuType,
        gpus,
        SlurmRequest.withClusterSpelledOut(sbatchOptions, environment));
  }
}
