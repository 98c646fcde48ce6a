package gpubench.report;

import com.samskivert.mustache.Mustache;
import gpubench.result.Run;
import gpubench.system.Resources;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** The self-contained HTML page. The template escapes whatever came from a run. */
final class Page {
  private static final String CHART_LIBRARY =
      "/META-INF/resources/webjars/chart.js/4.5.1/dist/chart.umd.min.js";

  private record Heading(String text, boolean numeric) {}

  private record Cell(String text, boolean numeric, String sortKey) {}

  private record Line(List<Cell> cells) {}

  private record Fact(String name, String value) {}

  private record Story(
      String name,
      String headline,
      List<String> findings,
      List<String> warnings,
      List<Fact> facts) {}

  private record Figure(String title, String caption, int number) {}

  private record Section(
      String title,
      List<String> leaders,
      List<Heading> headings,
      List<Line> lines,
      List<Figure> figures,
      List<Story> stories) {}

  private Page() {}

  static String of(List<Group> groups) {
    List<Plot> plots = new ArrayList<>();
    List<Section> sections = new ArrayList<>();
    groups.forEach(group -> sections.add(section(group, plots)));
    int runs = groups.stream().mapToInt(group -> group.members().size()).sum();
    Map<String, Object> page =
        Map.of(
            "title", runs == 1 ? groups.getFirst().members().getFirst().name() : runs + " runs",
            "several", runs > 1,
            "sections", Json.value(Json.tree(sections), Object.class),
            // No text in a script element may look like a tag.
            "plots", Json.tree(plots).toString().replace("<", "\\u003c"),
            "style", resource("report.css"),
            "library", resource(CHART_LIBRARY).replaceAll("(?m)^//# sourceMappingURL=.*", ""),
            "script", resource("report.js"));
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .compile(resource("report.mustache"))
        .execute(page);
  }

  private static Section section(Group group, List<Plot> plots) {
    List<Column> columns = Column.usedBy(group);
    List<Figure> figures = new ArrayList<>();
    for (Plot plot : Plot.of(group)) {
      figures.add(new Figure(plot.title(), plot.caption(), plots.size()));
      plots.add(plot);
    }
    return new Section(
        group.title(),
        group.members().size() > 1
            ? group.leaders()
            : List.of(Verdict.headline(group.members().getFirst().run())),
        columns.stream()
            .map(column -> new Heading(column.heading(), column.figure() != null))
            .toList(),
        group.members().stream()
            .map(
                reported ->
                    new Line(columns.stream().map(column -> cell(column, reported)).toList()))
            .toList(),
        figures,
        group.members().stream().map(Page::story).toList());
  }

  private static Cell cell(Column column, ReportedRun reported) {
    ToDoubleFunction<ReportedRun> figure = column.figure();
    return new Cell(
        column.text().apply(reported),
        figure != null,
        figure == null ? "" : String.valueOf((float) figure.applyAsDouble(reported)));
  }

  private static Story story(ReportedRun reported) {
    Run run = reported.run();
    Map<String, String> facts = new LinkedHashMap<>(Map.of("pack", run.pack().summary()));
    facts.putAll(reported.description().details);
    facts.put("lane", Text.word(run.device().lane()));
    facts.put("driver / toolkit", run.driverAndToolkit());
    facts.put("host", Objects.toString(run.provenance().host().cpu(), ""));
    facts.put("started", run.started());
    facts.put("gpubench", run.provenance().gpubench().version());
    facts.put("read from", reported.origin());
    return new Story(
        reported.name(),
        Verdict.headline(run),
        Verdict.findings(run, reported.description()),
        Verdict.warnings(run),
        facts.entrySet().stream()
            .filter(fact -> !fact.getValue().isEmpty())
            .map(fact -> new Fact(fact.getKey(), fact.getValue()))
            .toList());
  }

  private static String resource(String name) {
    return Resources.text(Page.class, name);
  }
}
