package gpubench.results.report;

import gpubench.pack.Packs;
import gpubench.results.Answer;
import gpubench.results.Curve;
import gpubench.results.Run;
import gpubench.results.Tag;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds the section about one hash: a ranking of its runs, their plots and their summaries. */
final class GroupSections {
  private GroupSections() {}

  /** Returns the page of a single run, which starts with its summary. */
  static Section alone(Group group) {
    ReportedRun only = group.members().getFirst();
    Run run = only.run();
    List<String> findings = Summary.findings(run, only.description());
    return new Section(
        Summary.headline(run),
        false,
        List.of(
            new Section.Block("", findings, Summary.warnings(run), List.of(), plots(group, true))),
        List.of(new Section.Story("Set-up", true, List.of(), List.of(), facts(only))));
  }

  /** On a study's page the section is folded, and the answers' plots are shown elsewhere. */
  static Section among(Group group, boolean inAStudy) {
    List<Section.Story> stories = new ArrayList<>();
    for (ReportedRun member : group.members()) {
      Run run = member.run();
      String line = member.name() + ": " + Summary.headline(run);
      List<String> findings = Summary.findings(run, member.description());
      stories.add(new Section.Story(line, false, findings, Summary.warnings(run), facts(member)));
    }
    List<String> leaders =
        group.members().size() > 1
            ? group.leaders()
            : List.of(Summary.headline(group.members().getFirst().run()));
    List<Plot> plots = plots(group, !inAStudy);
    Section.Block block = new Section.Block("", leaders, warnings(group), table(group), plots);
    return new Section(group.title(), inAStudy, List.of(block), stories);
  }

  private static List<String> warnings(Group group) {
    List<String> warnings = new ArrayList<>(missingFigures(group));
    Map<Map<String, String>, List<String>> namesByKernel = new LinkedHashMap<>();
    for (ReportedRun member : group.members()) {
      Map<String, String> kernel = Packs.kernelFiles(member.run().pack().files());
      namesByKernel.computeIfAbsent(kernel, _ -> new ArrayList<>()).add(member.name());
    }
    if (namesByKernel.size() > 1) {
      List<String> lists =
          namesByKernel.values().stream().map(each -> String.join(", ", each)).toList();
      warnings.add(
          "these runs compute the same hash, but their kernels' sources differ: "
              + String.join(" against ", lists)
              + ".");
    }
    return warnings;
  }

  /** Returns the ranking alone. In a study, the study's own table has the warnings. */
  static Section tableOnly(Group group, boolean inAStudy) {
    List<String> warnings = inAStudy ? List.of() : warnings(group);
    Section.Block block = new Section.Block("", List.of(), warnings, table(group), List.of());
    return new Section(group.title(), List.of(block));
  }

  /** Says for each run why a figure that was asked for has an empty cell. */
  private static List<String> missingFigures(Group group) {
    List<String> lines = new ArrayList<>();
    for (ReportedRun each : group.members()) {
      each.run().missingFigures().forEach(why -> lines.add(Text.oneLine(each.name() + ": " + why)));
    }
    return lines;
  }

  private static List<Table> table(Group group) {
    Map<String, Function<ReportedRun, Table.Cell>> columns = new LinkedHashMap<>();
    Column.usedBy(group).forEach(column -> columns.put(column.heading(), column.cell()));
    return List.of(Table.of(columns, group.members()));
  }

  private static List<Plot> plots(Group group, boolean withAnswers) {
    List<Plot.Series> series = new ArrayList<>();
    for (ReportedRun member : group.members()) {
      List<Curve> curves = new ArrayList<>(member.description().all(Curve.class));
      if (withAnswers) {
        member.description().all(Answer.class).forEach(answer -> curves.addAll(answer.curves()));
      }
      if (!member.run().gaveWrongResults()) {
        series.add(new Plot.Series(group.nameOf(member), curves));
      }
    }
    return Plot.of(series);
  }

  private static List<Section.Fact> facts(ReportedRun reported) {
    Run run = reported.run();
    return Stream.of(
            new Section.Fact("pack", run.pack().summary()),
            new Section.Fact("tuning", reported.metric(Tag.TUNING).text()),
            new Section.Fact("lane", Text.word(run.device().lane())),
            new Section.Fact("driver / toolkit", run.driverAndToolkit()),
            new Section.Fact("host", Objects.toString(run.provenance().host().cpu(), "")),
            new Section.Fact("started", run.started()),
            new Section.Fact("gpubench", run.provenance().gpubench().version()),
            new Section.Fact("read from", reported.origin()))
        .filter(fact -> !fact.value().isEmpty())
        .toList();
  }
}
