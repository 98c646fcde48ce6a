package gpubench.cli;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.system.error.BadInputException;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(name = "pack", description = "Lists, makes and checks packs, and stores their vectors.")
final class PackCommand implements Runnable {
  private final Terminal terminal;

  PackCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    throw new BadInputException(
        "'pack' needs a command. Use 'pack list', 'pack new DIR', 'pack check DIR' or 'pack vectors"
            + " DIR'.");
  }

  @Command(name = "list", description = "The built-in packs.")
  void list() {
    Packs.builtIn().forEach(pack -> terminal.println(summary(pack)));
  }

  static String summary(Pack pack) {
    return String.format(Locale.ROOT, "%-11s %s", pack.name(), pack.spec().summary());
  }
}
