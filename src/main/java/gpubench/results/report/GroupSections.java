package gpubench.results.report;

import gpubench.results.Run;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** The section of one hash: its runs ranked in a table, their plots, and each one's story. */
final class GroupSections {
  private GroupSections() {}

  /** Returns the page of a lone run, which leads with its verdict. */
  static Section alone(Group group) {
    ReportedRun only = group.members().getFirst();
    Run run = only.run();
    return new Section(
        Summary.headline(run),
        false,
        List.of(
            new Section.Block(
                "",
                Summary.findings(run, only.description()),
                Summary.warnings(run),
                List.of(),
                Plot.of(group, true))),
        List.of(new Section.Story("Set-up", true, List.of(), List.of(), facts(only))));
  }

  /** In a study it is folded, and leaves the answers' plots to their own sections. */
  static Section among(Group group, boolean inAStudy) {
    List<String> leaders =
        group.members().size() > 1
            ? group.leaders()
            : List.of(Summary.headline(group.members().getFirst().run()));
    return new Section(
        group.title(),
        inAStudy,
        List.of(
            new Section.Block(
                "",
                leaders,
                missingFigures(group),
                List.of(table(group)),
                Plot.of(group, !inAStudy))),
        group.members().stream()
            .map(
                reported ->
                    new Section.Story(
                        reported.name() + ": " + Summary.headline(reported.run()),
                        false,
                        Summary.findings(reported.run(), reported.description()),
                        Summary.warnings(reported.run()),
                        facts(reported)))
            .toList());
  }

  /** Says for each run why a figure that was asked for has an empty cell. */
  static List<String> missingFigures(Group group) {
    return group.members().stream()
        .flatMap(
            member ->
                member.run().missingFigures().stream()
                    .map(why -> Text.oneLine(member.name() + ": " + why)))
        .toList();
  }

  static Table table(Group group) {
    List<Column> columns = Column.usedBy(group);
    return Table.of(
        columns.stream().map(Column::heading).toList(),
        group.members().stream()
            .map(reported -> columns.stream().map(column -> cell(column, reported)).toList())
            .toList());
  }

  private static Table.Cell cell(Column column, ReportedRun reported) {
    ToDoubleFunction<ReportedRun> figure = column.figure();
    String text = column.text().apply(reported);
    return figure == null
        ? new Table.Cell(text, "")
        : Table.Cell.of(text, figure.applyAsDouble(reported));
  }

  private static List<Section.Fact> facts(ReportedRun reported) {
    Run run = reported.run();
    Map<String, String> facts = new LinkedHashMap<>(Map.of("pack", run.pack().summary()));
    facts.putAll(reported.description().details);
    facts.put("lane", Text.word(run.device().lane()));
    facts.put("driver / toolkit", run.driverAndToolkit());
    facts.put("host", Objects.toString(run.provenance().host().cpu(), ""));
    facts.put("started", run.started());
    facts.put("gpubench", run.provenance().gpubench().version());
    facts.put("read from", reported.origin());
    return facts.entrySet().stream()
        .filter(fact -> !fact.getValue().isEmpty())
        .map(fact -> new Section.Fact(fact.getKey(), fact.getValue()))
        .toList();
  }
}
