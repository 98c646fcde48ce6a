package gpubench.results.report;

import gpubench.results.Metric;
import gpubench.results.Rate;
import gpubench.results.Tag;
import gpubench.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;

/**
 * A column of a study's table, which sets unlike hashes side by side. It shows the metric with that
 * tag, divided by {@code divisor}.
 */
record StudyColumn(
    Tag tag, String heading, String csvName, double divisor, DoubleFunction<String> format) {
  static final StudyColumn JOULES =
      new StudyColumn(Tag.ENERGY, "joules for a hash", "joules_per_hash", 1e6, Text::scientific);
  static final StudyColumn MONEY =
      new StudyColumn(Tag.COST, "money for a hash", "cost_per_hash", 1e12, Text::scientific);
  static final List<StudyColumn> ALL =
      List.of(
          new StudyColumn(
              Tag.BYTES_PER_HASH,
              "bytes read and written for a hash",
              "bytes_per_hash",
              1,
              bytes -> Text.bytes((long) bytes)),
          plain(Tag.GB_PER_S, "GB/s", 0),
          plain(Tag.CEILING_FRACTION, "of ceiling", 2),
          new StudyColumn(Tag.WATTS, "watts", "watts", 1, watts -> Text.fixed(watts, 0)),
          JOULES,
          MONEY,
          plain(Tag.INLINE_RATIO, "shortcut / honest", 3),
          plain(Tag.DATASET_SECONDS, "dataset build, s", 1),
          plain(Tag.VERIFY_MS, "verify on a core, ms", 0),
          plain(Tag.REFERENCE, "verified by", 0));

  private static StudyColumn plain(Tag tag, String heading, int decimals) {
    String csvName = tag.name().toLowerCase(Locale.ROOT);
    return new StudyColumn(tag, heading, csvName, 1, value -> Text.figure(value, decimals));
  }

  Table.Cell cell(StudyRun run) {
    Metric metric = metric(run);
    if (tag == Tag.REFERENCE) {
      return Table.Cell.of(metric.text());
    }
    Double value = metric.value();
    String text = value == null ? "n/a" : format.apply(value / divisor) + metric.mark();
    return new Table.Cell(text, "0" + csvCell(run));
  }

  /** Returns the figure for programs to read, or "" if it is missing or marked. */
  String csvCell(StudyRun run) {
    Metric metric = metric(run);
    if (tag == Tag.REFERENCE) {
      return metric.label().isEmpty() ? "" : metric.text();
    }
    return metric.trustedValue().map(value -> Text.exact(value / divisor)).orElse("");
  }

  /** A failed run shows no metrics, and a marked rate none that were measured together with it. */
  private Metric metric(StudyRun run) {
    Rate rate = run.reported().shownRate().orElse(null);
    boolean hidden = rate == null || (!rate.isTrusted() && tag.is(Tag.Use.OF_THE_RAW_RUN));
    return hidden ? Metric.of(tag, null) : run.reported().metric(tag);
  }
}
