package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.pack.Families;
import gpubench.pack.Family;
import gpubench.pack.NewPackRequest;
import gpubench.pack.PackWriter;
import gpubench.pack.Parameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

@Command(
    name = "new",
    sortOptions = false,
    description = "Makes a pack: manifest, kernel source and vectors.")
final class PackNewCommand implements Runnable {
  @CommandLine.Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  private Path path = Path.of("");

  @Option(
      names = "--family",
      paramLabel = "F",
      completionCandidates = FamilyNames.class,
      description = "One of ${COMPLETION-CANDIDATES} (warpmix).")
  private String family = "warpmix";

  @Option(names = "--name", paramLabel = "NAME", description = "The pack's name (the folder's).")
  private @Nullable String name;

  private final Terminal terminal;
  private final List<OptionSpec> forTheFamily = optionsOfTheFamilies();

  private static final class FamilyNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Families.all().stream().map(Family::name).iterator();
    }
  }

  private PackNewCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  static CommandLine withEveryFamilysOptions(Terminal terminal) {
    PackNewCommand command = new PackNewCommand(terminal);
    CommandLine line = new CommandLine(command);
    command.forTheFamily.forEach(line.getCommandSpec()::addOption);
    return line;
  }

  @Override
  public void run() {
    Family chosen = Families.named(family, "--family");

    String packName =
        name != null ? name : Objects.toString(path.toAbsolutePath().normalize().getFileName(), "");
    Map<String, String> given = new LinkedHashMap<>();
    forTheFamily.forEach(
        option -> given.compute(option.longestName(), (_, _) -> option.getValue()));
    NewPackRequest request =
        new NewPackRequest(packName, given, warning -> terminal.note("warning: " + warning));
    terminal.println(PackCommand.summary(PackWriter.write(path, chosen, request)));
  }

  /**
   * Returns an option for each parameter. A flag that families share has a line of help for each.
   */
  private static List<OptionSpec> optionsOfTheFamilies() {
    Map<String, String> labels = new LinkedHashMap<>();
    Map<String, List<String>> help = new HashMap<>();
    for (Family each : Families.all()) {
      for (Parameter<?> parameter : each.parameters()) {
        labels.putIfAbsent(parameter.flag(), parameter.label());
        help.computeIfAbsent(parameter.flag(), _ -> new ArrayList<>())
            .add(each.name() + ": " + parameter.help() + ".");
      }
    }
    List<OptionSpec> options = new ArrayList<>();
    labels.forEach(
        (flag, label) ->
            options.add(
                option(flag, label, requireNonNull(help.get(flag)).toArray(String[]::new))));
    options.add(
        option(
            "--header",
            "HEX",
            "The vectors' header (SHA-256 of 'FAMILY vectors NAME', repeated to its length)."));
    return options;
  }

  private static OptionSpec option(String flag, String label, String... help) {
    return OptionSpec.builder(flag).paramLabel(label).type(String.class).description(help).build();
  }
}
