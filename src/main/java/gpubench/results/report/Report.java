package gpubench.results.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import gpubench.results.MemoryMapFile;
import gpubench.results.Question;
import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs as a page, or as the page's table in Markdown or CSV. */
public final class Report {
  public static final String FILE = "report.html";

  /** By the ending of the file's name. */
  public enum Format {
    HTML,
    MD,
    CSV
  }

  private final List<Group> groups;
  private final List<StudyRun> placed;

  private final List<MemoryMapFile> memoryMaps;
  private final List<String> missing;

  public Report(List<Runs.LoadedRun> runs, Map<String, Double> priceByLabel) {
    this(new Runs.Contents(runs, List.of(), List.of()), priceByLabel);
  }

  /** A price here beats the one that a run recorded. */
  public Report(Runs.Contents contents, Map<String, Double> priceByLabel) {
    memoryMaps = contents.memoryMaps();
    missing = contents.missing();
    List<ReportedRun> reported = ReportedRun.of(contents.runs(), priceByLabel);
    groups = Group.of(reported);
    // Points over one dataset are measured together, which may not be the order of their grid.
    placed =
        StudyRun.of(
            reported.stream()
                .sorted(Comparator.comparing(ReportedRun::run, StudyPoint.GRID_ORDER))
                .toList(),
            groups);
  }

  public static Report of(MemoryMapFile map) {
    return new Report(new Runs.Contents(List.of(), List.of(map), List.of()), Map.of());
  }

  public String as(Format format) {
    return switch (format) {
      case HTML -> Page.of(title(), framed(sectionsOfThePage()).toList());
      case MD -> markdown(framed(Stream.concat(tablesOfTheGroups(), overview())));
      case CSV -> groups.isEmpty() ? csv(MemorySections.rows(memoryMaps)) : csv();
    };
  }

  /** Returns the sections of the questions that the study measured. */
  public String studyAsMarkdown() {
    return markdown(questions());
  }

  public String studyAsCsv() {
    return csv(StudyData.rows(placed));
  }

  public ObjectNode studyAsJson() {
    return StudyData.json(placed);
  }

  private String title() {
    if (placed.isEmpty()) {
      return memoryMaps.stream()
          .map(map -> map.device().title())
          .distinct()
          .collect(Collectors.joining(", "));
    }
    if (placed.size() == 1) {
      return placed.getFirst().reported().name();
    }
    return isStudy()
        ? "a study of "
            + Text.count(groups.size(), "hash", "hashes")
            + " on "
            + Text.count(StudyRun.by(StudyRun::card, placed).size(), "card", "cards")
        : placed.size() + " runs";
  }

  /**
   * Puts what is missing before the runs' sections, so that it is read, and the memory maps after.
   */
  private Stream<Section> framed(Stream<Section> ofTheRuns) {
    List<Section> sections = new ArrayList<>();
    if (!missing.isEmpty()) {
      sections.add(
          new Section(
              "Unreadable or unfinished results",
              List.of(new Section.Block("", List.of(), missing, List.of(), List.of()))));
    }
    ofTheRuns.forEach(sections::add);
    if (!memoryMaps.isEmpty()) {
      sections.add(MemorySections.of(memoryMaps));
    }
    return sections.stream();
  }

  private Stream<Section> sectionsOfThePage() {
    if (placed.size() == 1) {
      return Stream.of(GroupSections.alone(groups.getFirst()));
    }
    return Stream.concat(
        isStudy() ? Stream.of(Question.values()).map(this::answerOrWhyNot) : overview(),
        groupsOfRuns().map(group -> GroupSections.among(group, isStudy())));
  }

  private Section answerOrWhyNot(Question question) {
    Section section = StudySections.of(question, placed);
    if (!section.blocks().isEmpty()) {
      return section;
    }
    return new Section(
        section.title(),
        List.of(
            Section.Block.ofWords(
                "This study has no answer. It takes "
                    + question.option
                    + ", and packs that it suits. If that was asked for, a warning under the first"
                    + " table says why it is missing.")));
  }

  /** A point that has no run is shown in its study's table alone. */
  private Stream<Group> groupsOfRuns() {
    return groups.stream().filter(group -> !group.members().getFirst().isStandIn());
  }

  private Stream<Section> tablesOfTheGroups() {
    return groupsOfRuns()
        .map(
            group ->
                new Section(
                    group.title(),
                    List.of(
                        new Section.Block(
                            "",
                            List.of(),
                            // A study's own table has these warnings.
                            isStudy() ? List.of() : GroupSections.missingFigures(group),
                            List.of(GroupSections.table(group)),
                            List.of()))));
  }

  private boolean isStudy() {
    return placed.stream().anyMatch(run -> run.point().isPresent());
  }

  private Stream<Section> questions() {
    return Stream.of(Question.values())
        .map(question -> StudySections.of(question, placed))
        .filter(section -> !section.blocks().isEmpty());
  }

  private Stream<Section> overview() {
    return isStudy()
        ? questions()
        : Stream.of(new Section(Matrices.TITLE, Matrices.of(placed)))
            .filter(section -> !section.blocks().isEmpty());
  }

  private static String markdown(Stream<Section> sections) {
    return sections.map(Section::markdown).collect(Collectors.joining("\n"));
  }

  private String csv() {
    List<Column> columns =
        new ArrayList<>(Column.first(groups.getFirst().members().getFirst(), HashUnit.MHASH));
    columns.add(Column.words("source", ReportedRun::origin));
    columns.addAll(Column.added());
    columns.add(Column.words("pack summary", reported -> reported.run().pack().summary()));
    columns.add(
        Column.words("warnings", reported -> String.join(" ", Summary.warnings(reported.run()))));
    List<List<String>> rows = new ArrayList<>();
    rows.add(Stream.concat(Stream.of("group"), columns.stream().map(Column::heading)).toList());
    for (Group group : groups) {
      group
          .members()
          .forEach(
              reported ->
                  rows.add(
                      Stream.concat(Stream.of(group.title()), cells(columns, reported)).toList()));
    }
    return csv(rows);
  }

  private static String csv(List<List<String>> rows) {
    StringWriter text = new StringWriter();
    try (CsvWriter csv = CsvWriter.builder().build(text)) {
      rows.forEach(row -> csv.writeRecord(row.stream().map(Report::noFormula).toList()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static Stream<String> cells(List<Column> columns, ReportedRun reported) {
    return columns.stream().map(column -> column.text().apply(reported));
  }

  // A spreadsheet that splits at semicolons starts a cell there too.
  private static String noFormula(String cell) {
    return cell.replaceAll("(^|;)(?=[\\s\"]*[=+\\-@＝＋－＠])", "$1'");
  }
}
