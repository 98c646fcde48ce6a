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
import org.jspecify.annotations.Nullable;

/**
 * The run, study or health check after a fleet's {@code --}. It is parsed here as the hosts will
 * parse it, so that bad options are refused before any host is contacted. This class also derives
 * the hosts' command line.
 */
final class RemoteRun {
  final SharedOptionsCommand command;

  /** The packs that the command names, by their flag, or by a placeholder for a study's packs. */
  private final Map<String, String> packNames = new LinkedHashMap<>();

  /** A fleet that is {@code resumed} keeps its stored options, whatever the variables say now. */
  RemoteRun(
      List<String> words, Map<String, String> environment, boolean resumed, Terminal terminal) {
    String first = words.isEmpty() ? "" : words.getFirst();
    command =
        switch (first) {
          case FleetPlan.STUDY -> new StudyCommand();
          case FleetPlan.HEALTH -> new HealthCommand();
          default -> new RunCommand();
        };
    boolean namesACommand = first.equals("run") || !(command instanceof RunCommand);
    command.parse(words.subList(namesACommand ? 1 : 0, words.size()), terminal, environment);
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

    if (command instanceof RunCommand) {
      packNames.put("--pack", command.shared.pack);
    }
    if (command.options.later().secondPack() != null && !command.isIgnored("--pack2")) {
      packNames.put("--pack2", command.shared.secondPack);
    }
    if (command instanceof StudyCommand study) {
      study.packs.forEach(name -> packNames.put(placeholder(study, name), name));
    }
  }

  /**
   * Returns what each host is to do. {@code everyCard} applies unless the user has chosen a device.
   */
  FleetPlan.Workload workload(boolean everyCard, @Nullable Double deadlineSeconds) {
    List<String> arguments = hostArguments(everyCard);
    return command instanceof HealthCommand health
        ? FleetPlan.Workload.ofAHealthCheck(
            health.loadSeconds, arguments, labelPrefix(), deadlineSeconds)
        : FleetPlan.Workload.of(plans(), arguments, labelPrefix(), deadlineSeconds);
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
   * the places of the local packs.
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
    if (command instanceof HealthCommand health) {
      arguments.add(FleetPlan.HEALTH);
      arguments.addAll(health.arguments("--seconds"));
      // The hosts could not check a value that names a folder on this machine.
      leftOut.addAll(List.of("--pack", "--pack2"));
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
