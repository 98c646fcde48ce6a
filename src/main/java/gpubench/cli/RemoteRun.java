package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.fleet.Uploads;
import gpubench.pack.Packs;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The options after a fleet's {@code --}: checked here as {@code run} would, and sorted into what
 * travels and what stays.
 */
@Command(name = "gpubench run")
final class RemoteRun {
  private static final Set<String> STAYING = Set.of("--label", "--out", "--upload-url", "--json");
  private static final Map<String, String> FLAG_BY_VARIABLE =
      Map.of(
          "PACK",
          "--pack",
          "PACK2",
          "--pack2",
          "MINUTES",
          "--minutes",
          "ITER",
          "--iter",
          "CUDA_ARCH",
          "--cuda-arch");

  @Mixin final Options options;
  @Mixin final UploadOptions upload;

  /** An empty value is a switch. */
  private final Map<String, String> valueByFlag = new TreeMap<>();

  private RemoteRun(Map<String, String> environment) {
    options = new Options(environment);
    upload = new UploadOptions(environment);
    valueByFlag.putAll(Map.of("--pack", Options.DEFAULT_PACK, "--pack2", Options.DEFAULT_PACK2));
    FLAG_BY_VARIABLE.forEach(
        (variable, flag) ->
            Setting.of(flag, null, variable, environment)
                .ifPresent(set -> valueByFlag.put(flag, set.text())));
  }

  static RemoteRun parse(List<String> arguments, Map<String, String> environment) {
    RemoteRun run = new RemoteRun(environment);
    List<String> options =
        !arguments.isEmpty() && arguments.getFirst().equals("run")
            ? arguments.subList(1, arguments.size())
            : arguments;
    for (OptionSpec option :
        new CommandLine(run)
            .setExpandAtFiles(false)
            .setOverwrittenOptionsAllowed(true)
            .parseArgs(options.toArray(String[]::new))
            .matchedOptions()) {
      if (option.arity().max() > 0) {
        run.valueByFlag.put(option.longestName(), option.originalStringValues().getLast());
      } else if (Objects.equals(option.getValue(), true)) {
        run.valueByFlag.put(option.longestName(), "");
      }
    }
    run.valueByFlag.keySet().removeAll(STAYING);
    return run;
  }

  String labelPrefix() {
    return options.label().map(label -> label + "-").orElse("");
  }

  /** Unless the user has chosen a device. */
  void useEveryCard() {
    valueByFlag.putIfAbsent("--device", "all");
  }

  List<Uploads.LocalPack> localPacks() {
    return Stream.of("--pack", "--pack2")
        .filter(
            flag ->
                !flag.equals("--pack2")
                    || !new Setting(flag, requireNonNull(valueByFlag.get(flag))).is("none"))
        .flatMap(
            flag ->
                Packs.folderOf(requireNonNull(valueByFlag.get(flag)))
                    .map(folder -> new Uploads.LocalPack(flag, folder, Packs.inFolder(folder)))
                    .stream())
        .toList();
  }

  /** Those for each host's run, but for its label and the local packs. */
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
