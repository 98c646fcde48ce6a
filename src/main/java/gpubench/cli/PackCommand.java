package gpubench.cli;

import gpubench.Failure;
import gpubench.Text;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.warpmix.Parameters;
import gpubench.warpmix.Reference;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "pack", description = "Lists, makes and checks packs.")
final class PackCommand implements Runnable {
  private final Terminal terminal;

  PackCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    throw Failure.BAD_INPUT.error(
        "'pack' needs a command. Use 'pack list', 'pack new DIR' or 'pack check DIR'.");
  }

  @Command(name = "list", description = "The built-in packs.")
  void list() {
    Packs.builtIn().forEach(pack -> terminal.println(summary(pack)));
  }

  @Command(
      name = "check",
      description = "Validates a pack, and recomputes its vectors, without a device.")
  void check(
      @CommandLine.Parameters(paramLabel = "DIR", description = "The pack's folder.")
          String folder) {
    Pack pack = Packs.find(folder, "pack check");
    Optional<String> difference =
        pack.vectors()
            .firstDifference(new Reference(pack.parameters()), pack.parameters().datasetMib());
    if (difference.isPresent()) {
      throw Failure.WRONG_RESULTS.error(
          "the vectors in "
              + folder
              + " do not follow from pack.json's parameters ("
              + difference.get()
              + "). Make the pack again with 'gpubench pack new'.");
    }
    terminal.println(summary(pack));
    terminal.println(
        "OK: the manifest is valid and the CPU reference reproduces the vectors; sha256 "
            + pack.sha256());
  }

  static String summary(Pack pack) {
    Parameters parameters = pack.parameters();
    String cache = parameters.hasCache() ? "cache " + parameters.cacheMib() + " MiB, " : "";
    return String.format(
        Locale.ROOT,
        "%-11s warpmix, %s, %sdataset %d MiB",
        pack.name(),
        Text.word(parameters.datasetKind()),
        cache,
        parameters.datasetMib());
  }
}
