package gpubench.results.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import gpubench.results.MemoryMap;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.StudyPoint;
import gpubench.results.stored.Runs;
import gpubench.text.Text;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/**
 * Presents any mix of runs, studies and memory maps as a page, or as tables in Markdown or CSV.
 *
 * <p>One run gets a page that starts with its summary. Several runs are sorted into a {@link Group}
 * for each hash, and ranked within it. If some are points of a study, the page starts with the
 * study's conclusion, and then the answers to its questions. Each format is rendered from the same
 * {@link Section}s and {@link Ranking}, as in {@code new Report(runs, Map.of()).as(Format.HTML)}.
 */
public final class Report {
  public static final String FILE = "report.html";

  /** The formats, named as the endings of their files. */
  public enum Format {
    HTML,
    MD,
    CSV
  }

  private final List<Group> groups;
  private final List<StudyRun> runs;
  private final ReportedStudy study;
  private final boolean isStudy;
  private final List<MemoryMapFile> memoryMaps;
  private final List<String> missing;

  public Report(List<Runs.LoadedRun> runs, Map<String, Double> priceByLabel) {
    this(new Runs.Contents(runs, List.of(), List.of()), priceByLabel);
  }

  /** A price in {@code priceByLabel} overrides the one that a run recorded. */
  public Report(Runs.Contents contents, Map<String, Double> priceByLabel) {
    memoryMaps = contents.memoryMaps();
    missing = contents.missing();
    List<ReportedRun> reported = new ArrayList<>(ReportedRun.of(contents.runs(), priceByLabel));
    groups = Group.of(reported);
    // Points that share a dataset are measured together, which may not be the order of their grid.
    reported.sort(Comparator.comparing(ReportedRun::run, StudyPoint.GRID_ORDER));
    runs = StudyRun.of(reported, groups);
    study = ReportedStudy.of(runs);
    isStudy = runs.stream().anyMatch(StudyRun::isOfAStudy);
  }

  public static Report of(MemoryMapFile map) {
    return new Report(new Runs.Contents(List.of(), List.of(map), List.of()), Map.of());
  }

  public String as(Format format) {
    return switch (format) {
      case HTML -> Section.html(title(), withTheOtherResults(sectionsOfThePage()));
      case MD -> Section.markdown(withTheOtherResults(tables()));
      case CSV -> csv(groups.isEmpty() ? rowsOfTheMemoryMaps() : Ranking.csvRows(groups));
    };
  }

  /** Returns the answers to the study's questions, and last its conclusion. */
  public String studyAsMarkdown() {
    return Section.markdown(answersAndConclusion());
  }

  /** Returns the study's findings as lines that fit a terminal. */
  public List<String> studyForAScreen() {
    return study.forAScreen();
  }

  public String studyAsCsv() {
    return csv(study.rows());
  }

  public ObjectNode studyAsJson() {
    return study.json();
  }

  private String title() {
    if (runs.isEmpty()) {
      return String.join(
          ", ", memoryMaps.stream().map(map -> map.device().title()).distinct().toList());
    }
    if (runs.size() == 1) {
      return runs.getFirst().reported().name();
    }
    String hashes = Text.count(groups.size(), "hash", "hashes");
    String cards = Text.count(StudyRun.by(StudyRun::card, runs).size(), "card", "cards");
    return isStudy ? "a study of " + hashes + " on " + cards : runs.size() + " runs";
  }

  /** Adds what is missing before the runs, so that it is read, and the memory maps after them. */
  private List<Section> withTheOtherResults(List<Section> ofTheRuns) {
    List<Section> sections = new ArrayList<>(ofTheRuns);
    if (!missing.isEmpty()) {
      Section.Block warnings = new Section.Block("", List.of(), missing, List.of(), List.of());
      sections.addFirst(new Section("Unreadable or unfinished results", List.of(warnings)));
    }
    if (!memoryMaps.isEmpty()) {
      sections.add(ReportedStudy.ofMemoryMaps(memoryMaps));
    }
    return sections;
  }

  private List<Section> sectionsOfThePage() {
    if (runs.size() == 1) {
      return List.of(groups.getFirst().alone());
    }
    List<Section> sections = new ArrayList<>(isStudy ? study.answers() : matrices());
    if (isStudy) {
      sections.addFirst(study.conclusion());
    }
    groupsWithRuns().forEach(group -> sections.add(group.among(isStudy)));
    return sections;
  }

  private List<Section> tables() {
    List<Section> sections = new ArrayList<>();
    groupsWithRuns().forEach(group -> sections.add(group.tableOnly(isStudy)));
    sections.addAll(isStudy ? answersAndConclusion() : matrices());
    return sections;
  }

  private List<Section> answersAndConclusion() {
    return Stream.concat(study.answers().stream(), Stream.of(study.conclusion())).toList();
  }

  /** A point that was never run is shown only in its study's table. */
  private List<Group> groupsWithRuns() {
    return groups.stream().filter(group -> !group.members().getFirst().isStandIn()).toList();
  }

  private List<Section> matrices() {
    List<Section.Block> blocks = StudyTables.matrices(runs);
    return blocks.isEmpty() ? List.of() : List.of(new Section(StudyTables.MATRICES, blocks));
  }

  /** A point that has no trusted figures leaves their cells empty, and says why. */
  private List<List<String>> rowsOfTheMemoryMaps() {
    String headings = "card status dataset_mib read_bytes reads_per_s latency_ns warnings";
    List<List<String>> rows = new ArrayList<>(List.of(List.of(headings.split(" ", -1))));
    for (MemoryMapFile map : memoryMaps) {
      for (MemoryMap.Point point : map.points()) {
        rows.add(
            List.of(
                Text.oneLine(map.device().title()),
                map.status(),
                String.valueOf(point.datasetMib()),
                String.valueOf(point.readBytes()),
                point.trusted().map(figures -> Text.exact(figures.readsPerS())).orElse(""),
                point.trusted().map(figures -> Text.exact(figures.latencyNs())).orElse(""),
                Text.oneLine(point.warning().orElse(""))));
      }
    }
    return rows;
  }

  private static String csv(List<List<String>> rows) {
    StringWriter text = new StringWriter();
    CsvWriter csv = CsvWriter.builder().build(text);
    rows.forEach(row -> csv.writeRecord(row.stream().map(Report::noFormula).toList()));
    Uncheck.run(csv::close);
    return text.toString();
  }

  /** Stops a spreadsheet from running the cell as a formula, even if it splits at semicolons. */
  private static String noFormula(String cell) {
    return cell.replaceAll("(^|;)(?=[\\s\"]*[=+\\-@＝＋－＠])", "$1'");
  }
}
