package gpubench.results.report;

import com.samskivert.mustache.Mustache;
import gpubench.text.Json;
import gpubench.text.SavedText;
import java.util.List;
import java.util.Map;

/** The self-contained HTML page. The template escapes whatever came from a run. */
final class Page {
  private static final String CHART_LIBRARY =
      "/META-INF/resources/webjars/chart.js/4.5.1/dist/chart.umd.min.js";

  private Page() {}

  static String of(String title, List<Section> sections) {
    // The script pairs the plots with the canvases by their order.
    List<Plot> plots =
        sections.stream()
            .flatMap(section -> section.blocks().stream())
            .flatMap(block -> block.plots().stream())
            .toList();
    Map<String, Object> page =
        Map.of(
            "title", title,
            "sections", Json.value(Json.tree(sections), Object.class),
            // No text in a script element may look like a tag.
            "data", Json.tree(plots).toString().replace("<", "\\u003c"),
            "style", resource("report.css"),
            "library", resource(CHART_LIBRARY).replaceAll("(?m)^//# sourceMappingURL=.*", ""),
            "script", resource("report.js"));
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .compile(resource("report.mustache"))
        .execute(page);
  }

  private static String resource(String name) {
    return SavedText.ofResource(Page.class, name);
  }
}
