package gpubench.cli;

import gpubench.fleet.FleetPlan;
import gpubench.fleet.Payload;
import gpubench.pack.PackName;
import gpubench.pack.Packs;
import gpubench.run.step.RunPlan;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The run or study after a fleet's {@code --}. It is parsed here as the hosts will parse it, so
 * that bad options are refused before any host is contacted. This class also derives the hosts'
 * command line.
 */
final class RemoteRun {
  final SharedOptionsCommand command;

  /** The packs that the command names, by their flag, or by a placeholder for a study's packs. */
  private final Map<String, String> packNames = new LinkedHashMap<>();

  /** A fleet that is {@code resumed} keeps its stored options, whatever the variables say now. */
  RemoteRun(
      List<String> words, Map<String, String> environment, boolean resumed, Terminal terminal) {
    String first = words.isEmpty() ? "" : words.getFirst();
    boolean isStudy = first.equals(FleetPlan.STUDY);
    command = isStudy ? new StudyCommand() : new RunCommand();
    command.parse(
        words.subList(isStudy || first.equals("run") ? 1 : 0, words.size()), terminal, environment);
    if (command.isOnTheLine("--resume")) {
      throw new BadInputException(
          "a fleet cannot resume a host's study. Use 'gpubench fleet --resume' on the fleet's"
              + " folder.");
    }
    command.ignore("--json");
    if (resumed) {
      command.ignoreVariables();
    }
    command.readOptions();

    if (!isStudy) {
      packNames.put("--pack", command.shared.pack);
    }
    if (command.options.later().secondPack() != null) {
      packNames.put("--pack2", command.shared.secondPack);
    }
    if (command instanceof StudyCommand study) {
      study.packs.forEach(name -> packNames.put(placeholder(study, name), name));
    }
  }

  /** Returns the plan of each run that a host will make. */
  List<RunPlan> plans() {
    return command instanceof StudyCommand study
        ? study.schedule(study.plan()).previews()
        : List.of(command.options.planFor(command.loadPack()));
  }

  String labelPrefix() {
    String label = command.options.label();
    return label == null ? "" : label + "-";
  }

  /** Returns the packs that are folders on this machine, and so must be sent to the hosts. */
  List<Payload.LocalPack> localPacks() {
    List<Payload.LocalPack> local = new ArrayList<>();
    for (Map.Entry<String, String> each : packNames.entrySet()) {
      PackName name = PackName.of(new Setting(each.getKey(), each.getValue()));
      Packs.folderOf(name.place())
          .map(
              folder ->
                  new Payload.LocalPack(
                      each.getKey(), name.suffix(), folder, Packs.inFolder(folder)))
          .ifPresent(local::add);
    }
    return local;
  }

  /**
   * Returns the arguments of each host's command. The fleet adds the host's label, its --out and
   * the places of the local packs. {@code everyCard} applies unless the user has chosen a device.
   */
  List<String> hostArguments(boolean everyCard) {
    Set<String> leftOut = new HashSet<>(Set.of("--label", "--out", "--json"));
    localPacks().forEach(pack -> leftOut.add(pack.flag()));
    List<String> arguments = new ArrayList<>();
    if (command instanceof StudyCommand study) {
      leftOut.add("--pack");
      arguments.add(FleetPlan.STUDY);
      for (String name : study.packs) {
        arguments.add(leftOut.contains(placeholder(study, name)) ? placeholder(study, name) : name);
      }
      arguments.addAll(study.arguments("--vary"));
      arguments.addAll(study.arguments("--require"));
    }
    arguments.addAll(command.argumentsWithout(leftOut));
    if (everyCard && !command.isOnTheLine("--device")) {
      arguments.add("--device=all");
    }
    return arguments;
  }

  private static String placeholder(StudyCommand study, String pack) {
    return "<pack " + (study.packs.indexOf(pack) + 1) + ">";
  }
}
