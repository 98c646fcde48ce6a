package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.fleet.Uploads;
import gpubench.option.Arguments;
import gpubench.option.FromVariable;
import gpubench.pack.Packs;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Checks the options after a fleet's {@code --}, and picks those that travel to the hosts. */
@Command(name = "gpubench run")
final class RemoteRun {
  private static final Set<String> STAYING = Set.of("--label", "--out", "--json");

  final Arguments arguments;
  @Mixin final UploadOptions upload;

  /** An empty value is a switch. */
  private final Map<String, String> valueByFlag = new TreeMap<>();

  RemoteRun(List<String> words, Map<String, String> environment) {
    upload = new UploadOptions(environment);
    CommandLine line = new CommandLine(this);
    arguments = new Arguments(line.getCommandSpec(), RunOptions.ALL, _ -> true, environment);
    boolean named = !words.isEmpty() && words.getFirst().equals("run");
    ParseResult parsed =
        line.setExpandAtFiles(false)
            .setOverwrittenOptionsAllowed(true)
            .parseArgs(words.stream().skip(named ? 1 : 0).toArray(String[]::new));
    for (OptionSpec option : RunOptions.ALL) {
      String flag = option.longestName();
      if (option.arity().max() > 0) {
        arguments.setting(option).ifPresent(setting -> valueByFlag.put(flag, setting.text()));
      } else if (parsed.matchedOptionValue(flag, false)) {
        valueByFlag.put(flag, "");
      }
    }
    valueByFlag.keySet().removeAll(STAYING);
  }

  String labelPrefix() {
    return arguments.into(new OutputOptions()).label.map(label -> label + "-").orElse("");
  }

  /** Measures all cards, unless the user has chosen a device. */
  void useEveryCard() {
    valueByFlag.putIfAbsent("--device", "all");
  }

  List<Uploads.LocalPack> localPacks() {
    return RunOptions.ALL.stream()
        .filter(option -> Arguments.variableOf(option).filter(FromVariable::namesAPack).isPresent())
        .map(OptionSpec::longestName)
        .filter(
            flag ->
                flag.equals("--pack")
                    || !new Setting(flag, requireNonNull(valueByFlag.get(flag))).is("none"))
        .flatMap(
            flag ->
                Packs.folderOf(requireNonNull(valueByFlag.get(flag)))
                    .map(folder -> new Uploads.LocalPack(flag, folder, Packs.inFolder(folder)))
                    .stream())
        .toList();
  }

  /** Returns the options of each host's run, apart from its label and the local packs. */
  List<String> travelling() {
    List<String> local = localPacks().stream().map(Uploads.LocalPack::flag).toList();
    return valueByFlag.entrySet().stream()
        .filter(option -> !local.contains(option.getKey()))
        .map(
            option ->
                option.getKey() + (option.getValue().isEmpty() ? "" : "=" + option.getValue()))
        .toList();
  }
}
