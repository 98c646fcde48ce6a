package gpubench.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.ObjectMapper;
import gpubench.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Holds the manual to the code. */
class ManualTest {
  static Stream<Path> pages() throws IOException {
    return Stream.concat(
        Stream.of(Path.of("README.md"), Path.of("CHANGELOG.md")),
        Folders.list(Path.of("docs"), "*.md").stream());
  }

  @Test
  void theTablesOfCommandsAndOptionsAreThoseOfTheHelp() throws IOException {
    String page = Files.readString(Path.of("docs/commands.md"));
    String generated =
        Pattern.compile("(?s)(<!-- (\\w+) -->\n).*?(<!-- end -->)")
            .matcher(page)
            .replaceAll(block -> "$1" + Matcher.quoteReplacement(table(block.group(2))) + "$3");
    Files.writeString(Path.of("target/commands.md"), generated);
    assertThat(page)
        .as("copy target/commands.md over docs/commands.md")
        .contains("| `--minutes M` |", "| `pack new` |")
        .isEqualTo(generated);
  }

  @Test
  void everyCommandThatIsShownParses() throws IOException {
    List<String> shown =
        found("(?m)(?:^    (?:\\$ )?|`)(?:gpubench/gpubench|gpubench|scripts/run.sh) ([^`#|\n]+)");
    assertThat(shown).hasSizeGreaterThan(25);
    for (String command : shown) {
      // One command is there to show what a typing error prints.
      if (!command.contains("--minuts")) {
        assertThatCode(() -> check(command)).as(command).doesNotThrowAnyException();
      }
    }
    for (String bad :
        List.of("run --minutes banana", "gate --set banana", "fleet --slurm -- --iter banana")) {
      assertThatCode(() -> check(bad)).as(bad).hasStackTraceContaining("'banana', but must be");
    }
  }

  private static void check(String command) {
    EveryOptionTest.read(command.strip(), Map.of());
  }

  @Test
  void everyOptionThatIsNamedExists() throws IOException {
    Set<String> known =
        commands(commandLine())
            .flatMap(command -> command.optionsMap().keySet().stream())
            .collect(toSet());
    assertThat(found("`(--[a-z][a-z0-9-]*)")).isNotEmpty().isSubsetOf(known);
  }

  @Test
  void everyFieldOfACustomManifestIsExplained() throws IOException {
    // A built-in reference takes its family's parameters, which the second page lists.
    String page =
        Files.readString(Path.of("docs/custom.md")) + Files.readString(Path.of("docs/packs.md"));
    assertThat(
            new ObjectMapper()
                    .readTree(Path.of("kernels/custom/pack.schema.json").toFile())
                    .findValues("properties")
                    .stream()
                    .flatMap(fields -> fields.propertyStream().map(field -> field.getKey()))
                    .filter(field -> !field.equals("$schema")))
        .hasSizeGreaterThan(40)
        .filteredOn(field -> !page.contains("`" + field + "`") && !page.contains('"' + field + '"'))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    Matcher link =
        Pattern.compile("]\\((?!https:)([^)#]*)#?([^)]*)\\)").matcher(Files.readString(page));
    while (link.find()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (!link.group(2).isEmpty()) {
        assertThat(Files.readAllLines(target))
            .filteredOn(line -> line.startsWith("#"))
            .map(
                line ->
                    line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
            .as(link.group())
            .contains(link.group(2));
      }
    }
  }

  @Test
  void everyClassThatTheDevelopersPageNamesExists() throws IOException {
    List<String> files;
    try (Stream<Path> paths = Files.walk(Path.of("src"))) {
      files = paths.map(Path::toString).toList();
    }
    // Matches `run/Benchmark`, `Gate.Verified` and `KernelTimer`, but not `NAME`.
    Matcher named =
        Pattern.compile("`([a-z/]*[A-Z][a-z]\\w+)[.`]")
            .matcher(Files.readString(Path.of("docs/development.md")));
    assertThat(named.results().map(match -> "/" + match.group(1) + ".java"))
        .hasSizeGreaterThan(30)
        .filteredOn(name -> files.stream().noneMatch(file -> file.endsWith(name)))
        .isEmpty();
  }

  private static String table(String name) {
    if (name.equals("commands")) {
      return commands(commandLine())
          .skip(1)
          .filter(command -> command.subcommands().isEmpty())
          .map(
              command ->
                  row(
                      command.qualifiedName().replace("gpubench ", ""),
                      command.usageMessage().description()))
          .collect(joining("", "| command | what it does |\n|---|---|\n", ""));
    }
    return commandLine().getSubcommands().get(name).getCommandSpec().options().stream()
        .filter(option -> !option.hidden() && !option.usageHelp() && !option.versionHelp())
        .map(
            option ->
                row(
                    option.longestName()
                        + (option.arity().max() > 0 ? " " + option.paramLabel() : ""),
                    option.description()))
        .collect(joining("", "| option | meaning |\n|---|---|\n", ""));
  }

  private static String row(String name, String[] description) {
    return "| `" + name.replace("|", "\\|") + "` | " + String.join(" ", description) + " |\n";
  }

  private static List<String> found(String pattern) throws IOException {
    StringBuilder manual = new StringBuilder();
    for (Path page : pages().toList()) {
      manual.append(Files.readString(page));
    }
    return Pattern.compile(pattern).matcher(manual).results().map(match -> match.group(1)).toList();
  }

  private static Stream<CommandSpec> commands(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec()),
        command.getSubcommands().values().stream().flatMap(ManualTest::commands));
  }

  private static CommandLine commandLine() {
    return Main.commandLine(Terminal.standard(), Map.of());
  }
}
