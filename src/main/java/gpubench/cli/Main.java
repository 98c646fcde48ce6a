package gpubench.cli;

import gpubench.run.process.ChildStarter;
import gpubench.run.process.ChildStarter.Caches;
import gpubench.run.process.ClassArchive;
import gpubench.system.Version;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.RefusalException;
import gpubench.text.Text;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;

/**
 * Where gpubench starts, once the launcher has found a suitable Java. This class parses the command
 * line, runs the command that it names, and turns the outcome into an exit status. With no command
 * it is a {@link RunCommand}. A command fails by throwing a {@link BenchException}, which is
 * printed here, once and with no stack trace.
 */
@Command(
    name = "gpubench",
    sortOptions = false,
    abbreviateSynopsis = true,
    description =
        "Checked GPU benchmarks for memory-hard hashes. With no command it does 'run'. Brackets"
            + " give an option's variable and default.")
public final class Main extends RunCommand {
  @Option(names = "--serve", description = "The same as the command 'serve'.")
  boolean serve;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows the version.")
  boolean version;

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    Terminal terminal = Terminal.standard();
    Shutdown.atExit(terminal::eraseActivity);
    if (Boolean.getBoolean("gpubench.handedOver")) {
      Shutdown.followParent();
    }
    cachesOfTheFirstChild(args).ifPresent(ChildStarter.JVMS::startAhead);
    int status = execute(terminal, System.getenv(), args);
    ChildStarter.JVMS.endUnusedChild();
    // A designer runs the gate again and again, whereas a rented machine may see only one run.
    if (status == 0 && args.length > 0 && args[0].equals("gate")) {
      ClassArchive.createIfMissing();
    }
    System.exit(status);
  }

  /**
   * Guesses from the first word whether the command will need a child, which can then start while
   * the rest of the line and the pack are being read. A wrong guess costs only time.
   */
  private static Optional<Caches> cachesOfTheFirstChild(String[] args) {
    return switch (args.length == 0 ? "run" : args[0]) {
      case "gate", "devices", "serve", "memory", "health" -> Optional.of(Caches.ON);
      case "run", "study", "guard", "--quick", "--pack", "--minutes" -> Optional.of(Caches.OFF);
      default -> Optional.empty();
    };
  }

  /** Runs a command line, and returns its exit status. */
  static int execute(Terminal terminal, Map<String, String> environment, String... args) {
    try {
      ParseResult parsed = commandLine(terminal, environment, args).parseArgs(args);
      if (parsed.asCommandLineList().stream().anyMatch(CommandLine::isVersionHelpRequested)) {
        terminal.println(parsed.commandSpec().version()[0]);
      } else if (!CommandLine.printHelpIfRequested(parsed)) {
        if (parsed.hasSubcommand() && !parsed.matchedOptions().isEmpty()) {
          throw new BadInputException(
              parsed.matchedOptions().getFirst().longestName()
                  + " stands before the command. Put the options after it.");
        }
        if (parsed.matchedOptionValue("--serve", false)) {
          List<String> asCommand = new ArrayList<>(List.of(args));
          asCommand.removeIf(word -> word.matches("--serve(=.*)?"));
          asCommand.addFirst("serve");
          return execute(terminal, environment, asCommand.toArray(String[]::new));
        }
        runCommand(parsed);
      }
      return 0;
    } catch (RuntimeException | OutOfMemoryError e) {
      BenchException error = explain(e);
      terminal.note("gpubench: " + Text.withoutUrlSecrets(error.getMessage()));
      return error.exitStatus();
    }
  }

  private static void runCommand(ParseResult parsed) {
    boolean refused = false;
    try {
      new CommandLine.RunLast().execute(parsed);
    } catch (RuntimeException e) {
      // A command that refused to start prints only its error, and no list of unused options.
      BenchException error = explain(e);
      refused = error instanceof BadInputException || error instanceof RefusalException;
      throw e;
    } finally {
      if (!refused
          && parsed.asCommandLineList().getLast().getCommand()
              instanceof SharedOptionsCommand command) {
        command.nameUnusedOptions();
      }
    }
  }

  /**
   * Returns the parser for a command line that starts with those words. If the first names a
   * command, the parser leaves out the other commands, because each takes a while to set up.
   */
  static CommandLine commandLine(
      Terminal terminal, Map<String, String> environment, String... args) {
    Map<String, Supplier<BaseCommand>> commands = commands();
    String first = args.length == 0 ? "" : args[0];
    if (commands.containsKey(first) && !Set.of("help", "completion").contains(first)) {
      commands.keySet().retainAll(Set.of(first));
    }
    CommandLine line = new Main().parser(terminal, environment);
    commands.forEach(
        (name, command) -> line.addSubcommand(name, command.get().parser(terminal, environment)));
    line.getCommandSpec().version("gpubench " + Version.current().version());
    return configured(line);
  }

  /** Returns every command by its name, in the order of the help. */
  private static Map<String, Supplier<BaseCommand>> commands() {
    Map<String, Supplier<BaseCommand>> commands = new LinkedHashMap<>();
    commands.put("run", RunCommand::new);
    commands.put("health", HealthCommand::new);
    commands.put("study", StudyCommand::new);
    commands.put("memory", MemoryCommand::new);
    commands.put("gate", GateCommand::new);
    commands.put("guard", GuardCommand::new);
    commands.put("hash", HashCommand::new);
    commands.put("recompile", RecompileCommand::new);
    commands.put("devices", DevicesCommand::new);
    commands.put("serve", ServeCommand::new);
    commands.put("report", ReportCommand::new);
    commands.put("compare", CompareCommand::new);
    commands.put("verify", VerifyCommand::new);
    commands.put("upload", UploadCommand::new);
    commands.put("fleet", FleetCommand::new);
    commands.put("pack", PackCommand::new);
    commands.put("help", Help::new);
    commands.put("version", ShowVersion::new);
    commands.put("completion", Completion::new);
    return commands;
  }

  /** Applies the rules of parsing to a command and to the subcommands that it has so far. */
  static CommandLine configured(CommandLine line) {
    // A label or seed that starts with @ is text, not the name of a file of arguments.
    return line.setExpandAtFiles(false)
        .setAllowSubcommandsAsOptionParameters(true)
        .setUsageHelpWidth(100);
  }

  static BenchException explain(Throwable thrown) {
    return switch (thrown) {
      case ParameterException e -> UsageErrors.of(e);
      case CommandLine.ExecutionException e when e.getCause() != null -> explain(e.getCause());
      case InvalidPathException e ->
          new BadInputException(
              "cannot use the path '%s': %s. %s",
              Text.oneLine(e.getInput()),
              e.getReason(),
              e.getInput().contains("\0")
                  ? "Remove the character 0 from it."
                  : "Set LC_ALL=C.UTF-8, so that Java can write its accents.");
      default -> BenchException.from(thrown);
    };
  }

  @Command(
      name = "help",
      description = "Shows the help of gpubench, or of a command such as 'pack new'.")
  private static final class Help extends BaseCommand {
    @Parameters(paramLabel = "COMMAND", description = "The command's words.")
    private List<String> words = new ArrayList<>();

    @Override
    public void run() {
      CommandLine command = spec.root().commandLine();
      for (String word : words) {
        if (!command.getSubcommands().containsKey(word)) {
          throw new CommandLine.UnmatchedArgumentException(command, List.of(word));
        }
        command = command.getSubcommands().get(word);
      }
      terminal.print(command.getUsageMessage());
    }
  }

  @Command(name = "version", description = "Shows the version.")
  private static final class ShowVersion extends BaseCommand {
    @Override
    public void run() {
      terminal.println(spec.root().version()[0]);
    }
  }

  @Command(
      name = "completion",
      description = "Prints completion for bash and zsh. Use it as: source <(gpubench completion)")
  private static final class Completion extends BaseCommand {
    @Override
    public void run() {
      terminal.print(AutoComplete.bash("gpubench", spec.root().commandLine()));
    }
  }
}
