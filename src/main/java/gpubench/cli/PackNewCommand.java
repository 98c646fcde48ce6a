package gpubench.cli;

import gpubench.Text;
import gpubench.pack.PackWriter;
import gpubench.pack.Vectors;
import gpubench.warpmix.Parameters;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "new",
    sortOptions = false,
    description = "Makes a pack: manifest, kernel source and vectors.")
final class PackNewCommand implements Runnable {
  private enum Family {
    WARPMIX
  }

  @CommandLine.Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  private String folder = "";

  @Option(names = "--family", paramLabel = "F", description = "warpmix (warpmix).")
  private String family = "warpmix";

  @Option(names = "--name", paramLabel = "NAME", description = "The pack's name (the folder's).")
  private @Nullable String name;

  @Option(
      names = "--dataset-seed",
      paramLabel = "TEXT",
      description = "Fixes the cache and the dataset (the pack's name).")
  private @Nullable String datasetSeed;

  @Option(
      names = "--program-seed",
      paramLabel = "TEXT",
      description = "Fixes the program (the pack's name).")
  private @Nullable String programSeed;

  @Option(
      names = "--dataset-kind",
      paramLabel = "KIND",
      description = "memory-hard or closed-form (memory-hard).")
  private String datasetKind = "memory-hard";

  @Option(
      names = "--cache-mib",
      paramLabel = "N",
      description = "1 to 1024; memory-hard only (256).")
  private @Nullable String cacheMib;

  @Option(names = "--dataset-mib", paramLabel = "N", description = "1 to 16383 (1024).")
  private String datasetMib = "1024";

  @Option(
      names = "--header",
      paramLabel = "HEX",
      description = "The vectors' header (SHA-256 of 'warpmix vectors NAME').")
  private @Nullable String header;

  private final Terminal terminal;

  PackNewCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    new Setting("--family", family).constant(Family.class);
    Path path = new Setting("DIR", folder).path();
    String packName =
        name != null ? name : Objects.toString(path.toAbsolutePath().normalize().getFileName(), "");
    Parameters.DatasetKind kind =
        new Setting("--dataset-kind", datasetKind).constant(Parameters.DatasetKind.class);
    Parameters parameters =
        new Parameters(
            kind,
            datasetSeed != null ? datasetSeed : packName,
            programSeed != null ? programSeed : packName,
            cacheMib(kind),
            new Setting("--dataset-mib", datasetMib).integer(1, Parameters.MAX_DATASET_MIB));
    String headerHex =
        header == null ? null : Text.hexBytes(header, Vectors.HEADER_BYTES, "--header");
    terminal.println(PackCommand.summary(PackWriter.write(path, packName, parameters, headerHex)));
  }

  private int cacheMib(Parameters.DatasetKind kind) {
    if (kind == Parameters.DatasetKind.MEMORY_HARD) {
      return Setting.of("--cache-mib", cacheMib)
          .map(set -> set.integer(1, Parameters.MAX_CACHE_MIB))
          .orElse(256);
    }
    if (cacheMib != null) {
      terminal.note("warning: a closed-form dataset has no cache, so --cache-mib is not used.");
    }
    return 0;
  }
}
