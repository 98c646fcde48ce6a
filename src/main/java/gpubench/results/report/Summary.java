package gpubench.results.report;

import gpubench.results.Description;
import gpubench.results.MainRate;
import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.Tag;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;

/** Says in plain words what one run found, for the terminal and for the page. */
public final class Summary {
  private Summary() {}

  /** Returns the lines for the terminal: the headline, the findings and the sweep's bar chart. */
  public static List<String> lines(Run run) {
    Description description = Description.of(run);
    List<String> lines = new ArrayList<>(List.of(headline(run)));
    findings(run, description).forEach(finding -> lines.add("  " + finding));
    if (!run.doubts().isEmpty()) {
      lines.add("  Doubts: " + run.doubtKinds(_ -> true) + ". The warnings above explain them.");
    }
    for (Metric metric : description.metrics()) {
      if (metric.tag() == Tag.SWEEP_BAR) {
        lines.add("%11s %s".formatted(metric.label(), metric.text()));
      }
    }
    return lines.stream().map(Text::oneLine).toList();
  }

  static String headline(Run run) {
    String card = run.device().title();
    if (run.gaveWrongResults()) {
      return card + " gave wrong results, so it has no rate for " + run.subject() + ".";
    }
    Rate rate = run.rate().orElse(null);
    if (rate == null) {
      return card + " has no rate for " + run.subject() + ".";
    }
    return String.format(
        "%s runs %s at %s (%s).", card, run.subject(), rate.inWords(), rate.intervalInWords());
  }

  /** Returns the sentences of the run's metrics, or none if it gave wrong results. */
  static List<String> findings(Run run, Description description) {
    return run.gaveWrongResults() ? List.of() : description.sentences();
  }

  /** Returns the run's warnings, after those that say how an incomplete run ended. */
  static List<String> warnings(Run run) {
    List<String> warnings = new ArrayList<>(List.of(run.endInWords()));
    if (run.result(MainRate.class).raw().isPartial()) {
      warnings.add(
          "the raw run did not end, so its hashes were checked but not the memory after it.");
    }
    warnings.addAll(run.warnings());
    warnings.removeIf(String::isEmpty);
    return warnings;
  }
}
