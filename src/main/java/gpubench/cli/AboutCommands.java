package gpubench.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** The commands about gpubench itself. */
final class AboutCommands {
  private AboutCommands() {}

  static void addTo(CommandLine root, Terminal terminal) {
    root.addSubcommand(new Help(root, terminal));
    add(
        root,
        "version",
        "Shows the version.",
        () -> terminal.println(root.getCommandSpec().version()[0]));
    add(
        root,
        "completion",
        "Prints completion for bash and zsh. Use it as: source <(gpubench completion)",
        () -> terminal.print(AutoComplete.bash("gpubench", root)));
  }

  private static void add(CommandLine root, String name, String description, Runnable action) {
    CommandSpec command = CommandSpec.wrapWithoutInspection(action);
    command.usageMessage().description(description);
    root.addSubcommand(name, command);
  }

  @Command(
      name = "help",
      description = "Shows the help of gpubench, or of a command such as 'pack new'.")
  private static final class Help implements Runnable {
    @CommandLine.Parameters(paramLabel = "COMMAND", description = "The command's words.")
    private List<String> words = new ArrayList<>();

    private final CommandLine root;
    private final Terminal terminal;

    Help(CommandLine root, Terminal terminal) {
      this.root = root;
      this.terminal = terminal;
    }

    @Override
    public void run() {
      CommandLine command = root;
      for (String word : words) {
        if (!command.getSubcommands().containsKey(word)) {
          throw new CommandLine.UnmatchedArgumentException(command, List.of(word));
        }
        command = command.getSubcommands().get(word);
      }
      terminal.print(command.getUsageMessage());
    }
  }
}
