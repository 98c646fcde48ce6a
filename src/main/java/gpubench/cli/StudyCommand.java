package gpubench.cli;

import gpubench.pack.Pack;
import gpubench.pack.PackName;
import gpubench.pack.Programs;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.results.Requirement;
import gpubench.results.report.Report;
import gpubench.run.process.ChildStarter;
import gpubench.run.study.GridPoint;
import gpubench.run.study.Schedule;
import gpubench.run.study.Study;
import gpubench.run.study.StudyPlan;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "study",
    sortOptions = false,
    abbreviateSynopsis = true,
    description =
        "Sets hashes, parameters or kernels against each other on one card, and says which to take."
            + " Each point is a --quick run without the sweep, the second pack or the compile"
            + " times, unless options ask for them.")
final class StudyCommand extends SharedOptionsCommand {
  /** The options that belong to the study as a whole, and not to each of its runs. */
  private static final Set<String> OF_THE_STUDY = Set.of("--pack", "--set", "--out", "--json");

  @Parameters(
      paramLabel = "PACK",
      description =
          "Packs by folder or name, or as PACK:NAME=VALUE,... The first point is the baseline, with"
              + " which the others are timed in turns.")
  List<String> packs = new ArrayList<>();

  @Option(
      names = "--vary",
      paramLabel = "NAME=A,B,...",
      description =
          "Values of a parameter, a tuning setting, a macro or the compiler (nvrtc, nvcc, opencl),"
              + " for each pack that has it. Repeat it for a grid of up to "
              + GridPoint.MOST_POINTS
              + " points.")
  private List<String> vary = new ArrayList<>();

  @Option(
      names = "--require",
      paramLabel = "LIMIT",
      description =
          "What a point must meet to be recommended, such as 'verify_ms<=100'. The names are"
              + " verify_ms, memory_mib and inline_ratio. It may be repeated.")
  private List<String> require = new ArrayList<>();

  @Option(
      names = "--resume",
      paramLabel = "DIR",
      description = "Goes on with that study's folder, and repeats no finished point.")
  private @Nullable Path resume;

  @Override
  void readOptions() {
    if (isOnTheLine("--pack")) {
      String example = "gpubench study " + Shell.word(Text.oneLine(shared.pack));
      throw packName().invalid("left out, since a study takes its packs without it: " + example);
    }
    ignore("--pack");
    // A study has no second pack by default, so none is loaded.
    ignoreIf(arguments("--pack2").isEmpty(), "--pack2");
    if (resume != null) {
      ignoreVariables();
      ignore("--out");
    }
    super.readOptions();
  }

  @Override
  void execute() {

    try (Study study =
        resume != null
            ? Study.resume(resume, this::scheduleToResume, ChildStarter.JVMS, terminal)
            : create()) {
      measureAndUpload(
          study::run,
          () -> study.interrupt().forEach(terminal::note),
          () -> print(study),
          () -> List.of(study.path()));
    }
  }

  private Study create() {
    StudyPlan plan = plan();
    return Study.create(plan, schedule(plan), options.out(), ChildStarter.JVMS, terminal);
  }

  /** Returns what study.json will keep. Refuses what no point could measure. */
  StudyPlan plan() {
    if (packs.isEmpty()) {
      throw new BadInputException(
          "study needs one pack or more, such as: gpubench study genesis-mh kawpow. See 'gpubench"
              + " study --help'.");
    }
    Map<String, String> set = valuesIn(shared.assignments());
    Map<String, List<String>> axes = axes(set.keySet());
    List<StudyPlan.Source> sources = new ArrayList<>();
    boolean anyHasPrograms = false;
    for (String text : packs) {
      PackName name = PackName.of(new Setting("the pack", text));
      Pack pack = name.base();
      for (Setting assignment : name.assignments()) {
        String parameter = Revision.nameIn(assignment);
        if (set.containsKey(parameter) || axes.containsKey(parameter)) {
          throw assignment.invalid(
              "left out, since --set or --vary gives " + parameter + " a value already");
        }
      }
      sources.add(StudyPlan.Source.of(name.place(), pack, valuesIn(name.assignments())));
      anyHasPrograms |= new Programs(pack).count() > 1;
    }
    int programs = options.later().programs();
    if (programs > 1 && !anyHasPrograms) {
      String wanted = "left out, since none of the packs has a program generator";
      throw Text.invalid("--programs", String.valueOf(programs), wanted);
    }

    StudyPlan plan =
        new StudyPlan(
            StudyPlan.FORMAT,
            UUID.randomUUID().toString(),
            List.copyOf(sources),
            set,
            axes,
            limits(),
            argumentsOfEachRun(),
            List.of());
    if (options.datasetMib() != null) {
      for (GridPoint point : GridPoint.allOf(plan)) {
        point.preview().ifPresent(pack -> options.requireNoOtherSize(pack, point.assignments()));
      }
    }
    return plan;
  }

  /** A new study reads its options from its plan too, so that it runs just as it would resume. */
  Schedule schedule(StudyPlan plan) {
    return schedule(plan, plan.options());
  }

  /**
   * The arguments were checked when the study began, by the rules of the gpubench that began it.
   */
  private Schedule schedule(StudyPlan plan, List<String> arguments) {
    RunCommand run = new RunCommand();
    run.parse(lastOfEachFlag(arguments), terminal, Map.of());
    return new Schedule(plan, run.buildOptions());
  }

  /** The same options may be given again, as a script that adds --resume to its command would. */
  Schedule scheduleToResume(StudyPlan plan) {
    List<String> changes = new ArrayList<>(packs);
    changes.addAll(arguments("--vary"));
    limits().stream()
        .filter(limit -> !plan.require().contains(limit))
        .forEach(limit -> changes.add("--require=" + limit));
    List<String> stored = new ArrayList<>(lastOfEachFlag(plan.options()));
    stored.replaceAll(StudyCommand::inPlainSpelling);
    for (String argument : argumentsWithout(Set.of("--json", "--out", "--device", "--lane"))) {
      if (isOnTheLine(flagIn(argument)) && !stored.contains(inPlainSpelling(argument))) {
        changes.add(argument);
      }
    }
    if (!changes.isEmpty()) {
      throw new BadInputException(
          "--resume goes on with the packs and options that the study began with. Leave out %s.",
          Text.oneLine(changes.getFirst()));
    }
    // A card may have another number after a restart. It must still prove to be the same card.
    stored.addAll(arguments("--lane"));
    stored.addAll(arguments("--device"));
    return schedule(plan, stored);
  }

  /** A stored tuning may spell "none" as "off", or repeat a setting, whose last value counts. */
  private static String inPlainSpelling(String argument) {
    if (!argument.matches("(?s)--tune(-inline)?=.*")) {
      return argument;
    }
    Setting value = valueIn(new Setting("--tune", argument));
    String plain = Variant.parse(value.text()).map(Variant::toString).orElse(value.text());
    return flagIn(argument) + "=" + (value.is("off") ? "none" : plain);
  }

  /** Returns the defaults that make a point short, overridden by the user's options. */
  private List<String> argumentsOfEachRun() {
    List<String> arguments =
        new ArrayList<>(List.of("--quick", "--costs", "--pack2=none", "--sweep=none"));
    if (arguments("--iter").isEmpty()) {
      arguments.add("--no-compile-times");
    }
    if (options.raw().precision() != null) {
      arguments.add("--minutes=10");
    }
    arguments.addAll(argumentsWithout(OF_THE_STUDY));
    return lastOfEachFlag(arguments);
  }

  private static List<String> lastOfEachFlag(List<String> arguments) {
    Map<String, String> byFlag = new LinkedHashMap<>();
    arguments.forEach(argument -> byFlag.put(flagIn(argument), argument));
    return List.copyOf(byFlag.values());
  }

  private static String flagIn(String argument) {
    return argument.split("=", 2)[0];
  }

  /** Returns the values of each --vary. {@code setNames} are the parameters that --set fixes. */
  private Map<String, List<String>> axes(Set<String> setNames) {
    Map<String, List<String>> axes = new LinkedHashMap<>();
    for (String text : vary) {
      Setting axis = new Setting("--vary", text);
      if (!text.contains("=")) {
        throw axis.invalid("NAME=A,B,..., such as memory_kib=19456,65536");
      }
      String name = Revision.nameIn(axis);
      List<String> values =
          valueIn(axis).items().stream().map(value -> value.text().strip()).distinct().toList();
      if (values.contains("")) {
        throw axis.invalid("a name with values between commas, none of them empty");
      }
      if (setNames.contains(name) || axes.put(name, values) != null) {
        throw axis.invalid("the only --vary or --set of " + name);
      }
    }
    return axes;
  }

  /** Returns each --require in its plain spelling. */
  private List<String> limits() {
    return require.stream()
        .map(limit -> Requirement.of(new Setting("--require", limit)).toString())
        .distinct()
        .toList();
  }

  private static Map<String, String> valuesIn(List<Setting> assignments) {
    Map<String, String> values = new LinkedHashMap<>();
    assignments.forEach(
        each ->
            values.put(
                Revision.nameIn(each), each.text().contains("=") ? valueIn(each).text() : ""));
    return values;
  }

  private static Setting valueIn(Setting assignment) {
    return new Setting(assignment.origin(), assignment.text().split("=", 2)[1]);
  }

  private void print(Study study) {
    Report report = new Report(study.runs(), Map.of());
    if (shared.json) {
      terminal.printJson(report.studyAsJson().put("folder", study.path().toString()));
    } else if (terminal.printsToAScreen()) {
      report.studyForAScreen().forEach(terminal::println);
    } else {
      terminal.print(report.studyAsMarkdown());
    }
    terminal.note("Plots: " + study.path().resolve(Report.FILE));
    boolean timesCompilers = resume != null || !arguments("--iter").isEmpty();
    study.runs().forEach(run -> ignoreCudaArchOn(run.result().device(), timesCompilers));
  }
}
