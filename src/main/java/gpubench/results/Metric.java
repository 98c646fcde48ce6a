package gpubench.results;

import gpubench.text.HashUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One figure or fact about a run, in the form that every printer reads.
 *
 * <p>A step declares each figure once, in {@link StepResult#describe}:
 *
 * {@snippet :
 * out.add(Metric.of(Tag.VERIFY_MS, 3.5).saying("One CPU core verifies a hash in 3.5 ms."));
 * }
 *
 * <p>The summary prints every sentence, and {@code compare} every metric whose {@link Tag} asks for
 * that. The row of results.md and the tables of a report list the tags of their columns.
 *
 * @param value null if the figure was not measured, or if the metric is only text
 * @param interval the half-width of the value's 95% confidence interval, as a share of the value
 * @param mark what must follow the value wherever it is shown, such as "(doubtful)", or ""
 * @param text the metric as a cell of results.md, or as an item of the set-up
 * @param sentence what the summary says about it, or ""
 * @param source the rate that was timed together with the figure, if any
 */
public record Metric(
    Tag tag,
    String label,
    String unit,
    @Nullable Double value,
    @Nullable Double interval,
    String mark,
    String text,
    String sentence,
    @Nullable Rate source)
    implements Description.Part {
  /** A value of 0 or less counts as missing, because a field that a file lacks is read as 0. */
  public static Metric of(Tag tag, @Nullable Double value) {
    Double known = value != null && value > 0 ? value : null;
    return new Metric(tag, tag.label, tag.unit, known, null, "", "n/a", "", null);
  }

  /** Makes the metric of a hash rate, in the unit that tables use for that hash. */
  public static Metric ofRate(Tag tag, Outcome<Rate> outcome) {
    Rate rate = outcome.value();
    if (rate == null) {
      return of(tag, null).shownAs(outcome.cell(Rate::text));
    }
    HashUnit unit = rate.commonUnit();
    return of(tag, unit.of(rate.mhashPerS())).in(unit.perSecond()).from(rate).shownAs(rate.text());
  }

  public static Metric ofText(Tag tag, String label, String text) {
    return of(tag, null).labelled(label).shownAs(text);
  }

  /** Makes a metric that is only a sentence of the summary. */
  public static Metric remark(Tag tag, String sentence) {
    return of(tag, null).saying(sentence);
  }

  /** Gives the figure the interval and the mark of the rate that it was measured with. */
  public Metric from(Rate rate) {
    Double noise = rate.spread().isEmpty() ? null : rate.noise();
    return new Metric(tag, label, unit, value, noise, Rate.mark(rate), text, sentence, rate);
  }

  public Metric labelled(String label) {
    return new Metric(tag, label, unit, value, interval, mark, text, sentence, source);
  }

  public Metric in(String unit) {
    return new Metric(tag, label, unit, value, interval, mark, text, sentence, source);
  }

  public Metric within(@Nullable Double interval) {
    return new Metric(tag, label, unit, value, interval, mark, text, sentence, source);
  }

  public Metric marked(String mark) {
    return new Metric(tag, label, unit, value, interval, mark, text, sentence, source);
  }

  public Metric shownAs(String text) {
    return new Metric(tag, label, unit, value, interval, mark, text, sentence, source);
  }

  public Metric saying(String sentence) {
    return new Metric(tag, label, unit, value, interval, mark, text, sentence, source);
  }

  /** Returns the value if it is known and has no mark, and so may be ranked or exported. */
  public Optional<Double> trustedValue() {
    return mark.isEmpty() ? Optional.ofNullable(value) : Optional.empty();
  }

  public boolean isTime() {
    return unit.equals("ms");
  }
}
