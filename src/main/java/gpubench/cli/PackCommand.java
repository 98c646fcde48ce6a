package gpubench.cli;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.VectorsWriter;
import gpubench.run.step.SweepSizes;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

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

  @Command(
      name = "vectors",
      description =
          "Stores the answers of a custom pack's reference, for a machine that cannot run it.")
  static final class Vectors implements Runnable {
    @CommandLine.Parameters(paramLabel = "DIR", description = "The pack's folder.")
    private String folder = "";

    @Option(
        names = "--sweep",
        paramLabel = "A,B,...",
        description = "More dataset sizes in MiB, or none (those of a default run).")
    private SweepSizes sweep = new SweepSizes(false, VectorsWriter.USUAL_SIZES);

    private final Terminal terminal;

    Vectors(Terminal terminal) {
      this.terminal = terminal;
    }

    @Override
    public void run() {
      if (sweep.isAutomatic()) {
        throw Text.invalid("--sweep", "auto", "none, or sizes in MiB between commas");
      }
      Optional<Path> pack = Packs.folderOf(folder);
      if (pack.isEmpty()) {
        throw Text.invalid("pack vectors", folder, "a folder with a " + Packs.MANIFEST);
      }
      VectorsWriter.store(pack.get(), sweep.mib()).forEach(terminal::println);
    }
  }
}
