package gpubench.cli;

import gpubench.Setting;
import gpubench.pack.Choices;
import gpubench.pack.Families;
import gpubench.pack.Family;
import gpubench.pack.PackWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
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
  @CommandLine.Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  private String folder = "";

  @Option(
      names = "--family",
      paramLabel = "F",
      description = "warpmix, ethash, kawpow or custom (warpmix).")
  private String family = "warpmix";

  @Option(names = "--name", paramLabel = "NAME", description = "The pack's name (the folder's).")
  private @Nullable String name;

  private final Terminal terminal;
  private final Map<String, String> forTheFamily = new LinkedHashMap<>();

  PackNewCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Option(
      names = "--block",
      paramLabel = "N",
      description = "ethash, kawpow: the block's number (0).")
  void block(@Nullable String value) {
    give("--block", value);
  }

  @Option(
      names = "--dataset-seed",
      paramLabel = "TEXT",
      description = "warpmix: fixes the cache and the dataset (the pack's name).")
  void datasetSeed(@Nullable String value) {
    give("--dataset-seed", value);
  }

  @Option(
      names = "--program-seed",
      paramLabel = "TEXT",
      description = "warpmix: fixes the program (the pack's name).")
  void programSeed(@Nullable String value) {
    give("--program-seed", value);
  }

  @Option(
      names = "--dataset-kind",
      paramLabel = "KIND",
      description = "warpmix: memory-hard or closed-form (memory-hard).")
  void datasetKind(@Nullable String value) {
    give("--dataset-kind", value);
  }

  @Option(
      names = "--cache-mib",
      paramLabel = "N",
      description = "warpmix, memory-hard: 1 to 1024 (256).")
  void cacheMib(@Nullable String value) {
    give("--cache-mib", value);
  }

  @Option(
      names = "--dataset-mib",
      paramLabel = "N",
      description = "The dataset's size (warpmix: 1024; ethash, kawpow: the block's; custom: 64).")
  void datasetMib(@Nullable String value) {
    give("--dataset-mib", value);
  }

  @Option(
      names = "--header",
      paramLabel = "HEX",
      description = "The vectors' header (SHA-256 of 'FAMILY vectors NAME').")
  void header(@Nullable String value) {
    give("--header", value);
  }

  @Override
  public void run() {
    Family chosen = Families.named(family, "--family");
    Path path = new Setting("DIR", folder).path();
    String packName =
        name != null ? name : Objects.toString(path.toAbsolutePath().normalize().getFileName(), "");
    Choices choices =
        new Choices(packName, forTheFamily, warning -> terminal.note("warning: " + warning));
    terminal.println(PackCommand.summary(PackWriter.write(path, chosen, choices)));
  }

  private void give(String flag, @Nullable String value) {
    forTheFamily.compute(flag, (_, _) -> value);
  }
}
