package gpubench.cli;

import gpubench.pack.Packs;
import gpubench.pack.VectorsWriter;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "vectors",
    description =
        "Stores the answers of a custom pack's reference, for a machine that cannot run it.")
final class PackVectorsCommand implements Runnable {
  @CommandLine.Parameters(paramLabel = "DIR", description = "The pack's folder.")
  private String folder = "";

  @Option(
      names = "--sweep",
      paramLabel = "A,B,...",
      description = "More dataset sizes in MiB, or none (those of a default run).")
  private @Nullable String sweep;

  private final Terminal terminal;

  PackVectorsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    VectorsWriter.store(
            Packs.folderOf(folder)
                .orElseThrow(
                    () ->
                        Text.invalid("pack vectors", folder, "a folder with a " + Packs.MANIFEST)),
            sizes())
        .forEach(terminal::println);
  }

  private List<Integer> sizes() {
    if (sweep == null) {
      return VectorsWriter.USUAL_SIZES;
    }
    Setting sizes = new Setting("--sweep", sweep);
    return sizes.is("none")
        ? List.of()
        : sizes.items().stream().map(size -> size.integer(1, Integer.MAX_VALUE)).toList();
  }
}
