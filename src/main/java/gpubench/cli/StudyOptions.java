package gpubench.cli;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Programs;
import gpubench.pack.Revision;
import gpubench.run.option.Arguments;
import gpubench.run.step.RunPlan;
import gpubench.run.study.Points;
import gpubench.run.study.Schedule;
import gpubench.run.study.StudyPlan;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** What a study has besides a run's options, and how those become the options of its runs. */
final class StudyOptions {
  private static final List<String> USUAL =
      List.of("--quick", "--costs", "--pack2=none", "--sweep=none");
  private static final List<String> RAW_ALONE =
      List.of(
          "--pack2=none",
          "--sweep=none",
          "--stored=none",
          "--programs=1",
          "--memory=none",
          "--tune-inline=none",
          "--no-compile-times");
  private static final Set<String> OF_THE_STUDY = Set.of("--pack", "--set", "--out", "--json");

  @CommandLine.Parameters(
      paramLabel = "PACK",
      description = "Packs by folder or name. The first is measured again at the end.")
  List<String> packs = new ArrayList<>();

  @Option(
      names = "--vary",
      paramLabel = "NAME=A,B,...",
      description =
          "Values of a parameter, for each pack that has it. Repeat it for a grid of up to "
              + Points.MOST_POINTS
              + " points.")
  List<String> vary = new ArrayList<>();

  StudyPlan plan(Arguments arguments) {
    arguments
        .given("--pack")
        .ifPresent(
            pack -> {
              throw pack.invalid(
                  "left out, since a study takes its packs without it: gpubench study "
                      + Shell.word(Text.oneLine(pack.text())));
            });
    if (packs.isEmpty()) {
      throw new BadInputException(
          "study needs one pack or more, such as: gpubench study genesis-mh kawpow. See 'gpubench"
              + " study --help'.");
    }
    List<Pack> found =
        packs.stream().map(name -> Packs.find(new Setting("the pack", name))).toList();
    arguments
        .given("--programs")
        .filter(
            count ->
                !count.is("1") && found.stream().allMatch(pack -> new Programs(pack).count() == 1))
        .ifPresent(
            count -> {
              throw count.invalid("left out, since none of the packs has a program generator");
            });
    Map<String, String> set = new LinkedHashMap<>();
    PackOptions packOptions = arguments.into(new PackOptions());
    packOptions.assignments.forEach(
        each -> set.put(nameIn(each, "NAME=VALUE"), valueIn(each).text()));
    StudyPlan plan =
        new StudyPlan(
            StudyPlan.FORMAT,
            UUID.randomUUID().toString(),
            IntStream.range(0, packs.size())
                .mapToObj(i -> StudyPlan.Source.of(packs.get(i), found.get(i)))
                .distinct()
                .toList(),
            set,
            axes(set.keySet()),
            runOptions(arguments),
            List.of());
    if (arguments.isOnTheLine("--dataset-mib")) {
      for (Points.Point point : Points.of(plan)) {
        point.usableSketch().ifPresent(pack -> packOptions.datasetMib(pack, point.assignments()));
      }
    }
    return plan;
  }

  static Schedule schedule(StudyPlan plan) {
    return new Schedule(
        plan,
        new Schedule.Planner() {
          @Override
          public RunPlan point(Pack pack, boolean first) {
            return with(first ? List.of() : List.of("--memory=none"), pack);
          }

          @Override
          public RunPlan repeat(Pack pack, Optional<String> variant) {
            return with(
                Stream.concat(RAW_ALONE.stream(), variant.map("--tune="::concat).stream()).toList(),
                pack);
          }

          private RunPlan with(List<String> last, Pack pack) {
            return RunOptions.plan(
                RunOptions.parse(
                    CommandSpec.create(),
                    Stream.concat(plan.options().stream(), last.stream())
                        .toList()
                        .reversed()
                        .stream()
                        .distinct()
                        .toList()
                        .reversed(),
                    Map.of()),
                pack);
          }
        });
  }

  /** The user's options come last, and so beat the usual ones. */
  private static List<String> runOptions(Arguments arguments) {
    List<String> stated =
        arguments.asWords(
            RunOptions.ALL.stream()
                .filter(option -> !OF_THE_STUDY.contains(option.longestName()))
                .toList());
    List<String> words = new ArrayList<>(USUAL);
    if (stated.stream().noneMatch(word -> word.startsWith("--iter="))) {
      words.add("--no-compile-times");
    }
    if (arguments.given("--precision").isPresent()) {
      words.add("--minutes=10");
    }
    words.addAll(stated);
    return words;
  }

  private Map<String, List<String>> axes(Set<String> fixed) {
    Map<String, List<String>> axes = new LinkedHashMap<>();
    for (String text : vary) {
      Setting axis = new Setting("--vary", text);
      String name = nameIn(axis, "NAME=A,B,..., such as memory_kib=19456,65536");
      List<String> values =
          valueIn(axis).items().stream().map(value -> value.text().strip()).distinct().toList();
      if (values.contains("")) {
        throw axis.invalid("a name with values between commas, none of them empty");
      }
      if (fixed.contains(name) || axes.put(name, values) != null) {
        throw axis.invalid("the only --vary or --set of " + name);
      }
    }
    return axes;
  }

  private static String nameIn(Setting assignment, String wanted) {
    if (!assignment.text().contains("=")) {
      throw assignment.invalid(wanted);
    }
    return Revision.nameIn(assignment);
  }

  private static Setting valueIn(Setting assignment) {
    return new Setting(assignment.origin(), assignment.text().split("=", 2)[1]);
  }
}
