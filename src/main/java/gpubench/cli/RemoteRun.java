package gpubench.cli;

import gpubench.fleet.FleetPlan;
import gpubench.fleet.Payload;
import gpubench.pack.Packs;
import gpubench.run.option.Arguments;
import gpubench.run.option.FromVariable;
import gpubench.run.step.RunPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Checks the run or study after a fleet's {@code --}, and picks the words that travel to the hosts.
 */
final class RemoteRun {
  private static final Set<String> STAYING = Set.of("--label", "--out", "--json");

  final Arguments arguments;
  final UploadOptions upload;
  private final @Nullable StudyOptions study;
  private boolean everyCard;

  RemoteRun(List<String> words, Map<String, String> environment) {
    String first = words.isEmpty() ? "" : words.getFirst();
    study = first.equals(FleetPlan.STUDY) ? new StudyOptions() : null;
    upload = new UploadOptions(environment);
    CommandSpec command = CommandSpec.create().name("gpubench " + (study == null ? "run" : first));
    Stream.concat(Stream.of(upload), Stream.ofNullable(study))
        .forEach(
            mixin ->
                command.addMixin(
                    mixin.getClass().getName(), CommandSpec.forAnnotatedObjectLenient(mixin)));
    arguments =
        RunOptions.parse(
            command,
            words.subList(study != null || first.equals("run") ? 1 : 0, words.size()),
            environment);
  }

  /** Returns the plan of each run that a host will make. */
  List<RunPlan> plans() {
    return study == null
        ? List.of(RunOptions.plan(arguments))
        : StudyOptions.schedule(study.plan(arguments)).sketches();
  }

  String labelPrefix() {
    return arguments.into(new OutputOptions()).label.map(label -> label + "-").orElse("");
  }

  /** Measures all cards, unless the user has chosen a device. */
  void useEveryCard() {
    everyCard = !arguments.isOnTheLine("--device");
  }

  List<Payload.LocalPack> localPacks() {
    Map<String, String> nameByFlag = new LinkedHashMap<>();
    for (OptionSpec option : RunOptions.ALL) {
      String flag = option.longestName();
      if (Arguments.variableOf(option).filter(FromVariable::namesAPack).isPresent()) {
        (study == null
                ? arguments.setting(option)
                : arguments.stated(option).filter(_ -> !flag.equals("--pack")))
            .filter(name -> flag.equals("--pack") || !name.is("none"))
            .ifPresent(name -> nameByFlag.put(flag, name.text()));
      }
    }
    studysPacks().forEach(name -> nameByFlag.put(placeholder(name), name));
    return nameByFlag.entrySet().stream()
        .flatMap(
            named ->
                Packs.folderOf(named.getValue())
                    .map(
                        folder ->
                            new Payload.LocalPack(named.getKey(), folder, Packs.inFolder(folder)))
                    .stream())
        .toList();
  }

  /** Returns the words of each host's command, apart from its label and the local packs' places. */
  List<String> travelling() {
    List<String> local = localPacks().stream().map(Payload.LocalPack::flag).toList();
    List<String> words = new ArrayList<>();
    if (study != null) {
      words.add(FleetPlan.STUDY);
      study.packs.forEach(
          name -> words.add(local.contains(placeholder(name)) ? placeholder(name) : name));
      study.vary.forEach(axis -> words.add("--vary=" + axis));
    }
    words.addAll(
        arguments.asWords(
            RunOptions.ALL.stream()
                .filter(
                    option ->
                        !STAYING.contains(option.longestName())
                            && !local.contains(option.longestName()))
                .filter(option -> study == null || !option.longestName().equals("--pack"))
                .toList()));
    if (everyCard) {
      words.add("--device=all");
    }
    return words;
  }

  private List<String> studysPacks() {
    return study == null ? List.of() : study.packs;
  }

  private String placeholder(String pack) {
    return "<pack " + (studysPacks().indexOf(pack) + 1) + ">";
  }
}
