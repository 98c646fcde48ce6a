package gpubench.results.report;

import com.samskivert.mustache.Mustache;
import gpubench.text.Json;
import gpubench.text.Layout;
import gpubench.text.Markdown;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A part of a report, which can be rendered as HTML or as Markdown. The names of the components are
 * those that report.mustache uses. A {@code folded} section opens on a click.
 */
record Section(String title, boolean folded, List<Block> blocks, List<Story> stories) {
  private static final String CHART_LIBRARY =
      "/META-INF/resources/webjars/chart.js/4.5.1/dist/chart.umd.min.js";

  /** What stands under one subheading. Any part may be empty. */
  record Block(
      String heading,
      List<String> sentences,
      List<String> warnings,
      List<Table> tables,
      List<Plot> plots) {
    static Block of(String heading, List<String> sentences, List<Table> tables) {
      return new Block(heading, sentences, List.of(), tables, List.of());
    }
  }

  record Fact(String name, String value) {}

  /** One run's findings and set-up, which a click on the {@code summary} line opens. */
  record Story(
      String summary,
      boolean open,
      List<String> sentences,
      List<String> warnings,
      List<Fact> facts) {}

  Section(String title, List<Block> blocks) {
    this(title, false, blocks, List.of());
  }

  /** Renders a self-contained page. The template escapes all text that came from a run. */
  static String html(String title, List<Section> sections) {
    // The script pairs the plots with the canvases by their order.
    List<Plot> plots = new ArrayList<>();
    sections.forEach(section -> section.blocks.forEach(block -> plots.addAll(block.plots)));
    Map<String, Object> page =
        Map.of(
            "title", title,
            "sections",
                Json.value(
                    Json.tree(sections.stream().map(Section::withoutEmptyColumns).toList()),
                    Object.class),
            // No text in a script element may look like a tag.
            "data", Json.tree(plots).toString().replace("<", "\\u003c"),
            "style", resource("report.css"),
            "library", resource(CHART_LIBRARY).replaceAll("(?m)^//# sourceMappingURL=.*", ""),
            "script", resource("report.js"));
    String template = resource("report.mustache");
    return Mustache.compiler().emptyStringIsFalse(true).compile(template).execute(page);
  }

  /** Renders the sections without their plots and stories. */
  static String markdown(List<Section> sections) {
    return sections.stream().map(Section::markdown).collect(Collectors.joining("\n"));
  }

  private String markdown() {
    List<String> parts = new ArrayList<>(List.of("## " + Markdown.escaped(title)));
    for (Block block : blocks) {
      if (!block.heading.isEmpty()) {
        parts.add("### " + Markdown.escaped(block.heading));
      }
      block.tables.forEach(table -> parts.add(table.markdown()));
      parts.add(
          Stream.concat(block.sentences.stream(), block.warnings.stream().map("Warning: "::concat))
              .map(sentence -> "- " + Markdown.escaped(sentence))
              .collect(Collectors.joining("\n")));
    }
    parts.removeIf(String::isEmpty);
    return String.join("\n\n", parts) + "\n";
  }

  /**
   * Renders the sentences as plain lines for a terminal, after any tables. Those must be narrow.
   */
  List<String> forAScreen(boolean withTables) {
    List<String> lines = new ArrayList<>(List.of("", title));
    for (Block block : blocks) {
      if (!block.heading.isEmpty()) {
        lines.add(block.heading + ":");
      }
      for (Table table : withTables ? block.tables : List.<Table>of()) {
        lines.add("");
        lines.addAll(Layout.table(table.rows()));
        lines.add("");
      }
      block.sentences.forEach(sentence -> lines.add("- " + sentence));
      block.warnings.forEach(warning -> lines.add("- Warning: " + warning));
    }
    return lines.stream().map(Text::oneLine).map(Layout::wrapped).toList();
  }

  /** Markdown keeps its empty columns, because scripts count them. */
  private Section withoutEmptyColumns() {
    List<Block> trimmed = new ArrayList<>();
    for (Block block : blocks) {
      List<Table> tables = block.tables.stream().map(Table::withoutEmptyColumns).toList();
      trimmed.add(new Block(block.heading, block.sentences, block.warnings, tables, block.plots));
    }
    return new Section(title, folded, trimmed, stories);
  }

  private static String resource(String name) {
    return SavedText.ofResource(Section.class, name);
  }
}
