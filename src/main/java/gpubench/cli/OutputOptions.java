package gpubench.cli;

import gpubench.run.option.Converter;
import gpubench.run.option.FromVariable;
import gpubench.text.Setting;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** What a command writes, and where. */
final class OutputOptions {
  private static final int MAX_LABEL = 1000;

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @FromVariable("LABEL")
  @Option(
      names = "--label",
      converter = Label.class,
      paramLabel = "L",
      description = "Names the run (LABEL; from the card's name).")
  Optional<String> label = Optional.empty();

  @Option(
      names = "--out",
      converter = Folder.class,
      paramLabel = "DIR",
      description =
          "Where results.md, the run folder or a failing program go (the current folder).")
  Path out = Path.of(".");

  static final class Label implements Converter<Optional<String>> {
    @Override
    public Optional<String> read(Setting setting) {
      return Optional.of(setting.text(MAX_LABEL)).filter(text -> !text.isBlank());
    }
  }

  static final class Folder implements Converter<Path> {
    @Override
    public Path read(Setting setting) {
      return setting.path();
    }
  }
}
