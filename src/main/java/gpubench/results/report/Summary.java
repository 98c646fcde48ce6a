package gpubench.results.report;

import gpubench.results.Description;
import gpubench.results.Doubt;
import gpubench.results.MainRate;
import gpubench.results.Run;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What one run found, in plain words. */
public final class Summary {
  private Summary() {}

  /** Returns the verdict for the terminal, with the steps' drawings. */
  public static List<String> summary(Run run) {
    Description description = new Description(run);
    List<String> lines = new ArrayList<>(List.of(headline(run)));
    findings(run, description).forEach(finding -> lines.add("  " + finding));
    if (!run.doubts().isEmpty()) {
      lines.add(
          "  Doubts: " + Doubt.kinds(run.doubts().stream()) + ". The warnings above explain them.");
    }
    lines.addAll(description.drawing);
    return lines.stream().map(Text::oneLine).toList();
  }

  static String headline(Run run) {
    String card = run.device().title();
    if (run.gaveWrongResults()) {
      return card + " gave wrong results, so it has no rate for " + run.subject() + ".";
    }
    return run.rate()
        .map(
            rate ->
                card
                    + " runs "
                    + run.subject()
                    + " at "
                    + rate.inWords()
                    + " ("
                    + rate.intervalInWords()
                    + ").")
        .orElse(card + " has no rate for " + run.subject() + ".");
  }

  static List<String> findings(Run run, Description description) {
    return run.gaveWrongResults() ? List.of() : description.findings;
  }

  /** The run's own warnings, after one for a run that did not reach its end. */
  static List<String> warnings(Run run) {
    return Stream.concat(
            Stream.of(
                run.endInWords(),
                run.result(MainRate.class).raw().isPartial()
                    ? "the raw run did not end, so its hashes were checked but not the memory after"
                        + " it."
                    : ""),
            run.warnings().stream())
        .filter(warning -> !warning.isEmpty())
        .toList();
  }
}
