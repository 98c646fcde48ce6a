package gpubench.results.report;

import gpubench.text.Markdown;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A part of a page or of a Markdown report. A {@code folded} one opens on a click. */
record Section(String title, boolean folded, List<Block> blocks, List<Story> stories) {
  /** Any part may be empty. */
  record Block(
      String heading,
      List<String> sentences,
      List<String> warnings,
      List<Table> tables,
      List<Plot> plots) {
    static Block ofWords(String... sentences) {
      return new Block("", List.of(sentences), List.of(), List.of(), List.of());
    }
  }

  record Fact(String name, String value) {}

  /** One run's verdict and set-up, under a line that opens them. */
  record Story(
      String summary,
      boolean open,
      List<String> sentences,
      List<String> warnings,
      List<Fact> facts) {}

  Section(String title, List<Block> blocks) {
    this(title, false, blocks, List.of());
  }

  /** Leaves out the plots and the stories. */
  String markdown() {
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
}
