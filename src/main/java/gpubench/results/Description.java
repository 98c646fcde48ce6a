package gpubench.results;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the steps of one run declare about it, for the printers to choose from.
 *
 * <p>A printer does not know the steps. It asks for a metric by its tag, as in {@code
 * Description.of(run).get(Tag.WATTS)}, or for all parts of one type.
 */
public record Description(List<Part> parts) {
  /** Something that a step can declare. */
  public sealed interface Part permits Metric, Curve, Answer, Doubt, TimedRate, WinningShortcut {}

  /**
   * A shortcut that was faster than the honest kernel, which a study's conclusion puts first.
   *
   * @param method what the shortcut does, as "recomputing the dataset"
   * @param ratio its rate over the honest kernel's
   * @param whyNoVerdict why that may not be a fault of the hash, or null if it is one
   */
  public record WinningShortcut(String method, double ratio, @Nullable String whyNoVerdict)
      implements Part {}

  /**
   * A rate that {@link Doubts} should examine.
   *
   * @param step the name by which a warning refers to the rate
   * @param honest whether it times the raw run's kernel again, which shows how the machine varied
   */
  public record TimedRate(String step, Rate rate, boolean honest) implements Part {}

  public static Description of(Run run) {
    List<Part> parts = new ArrayList<>();
    run.results().forEach(result -> result.describe(run, parts));
    return new Description(List.copyOf(parts));
  }

  /** Returns the parts of one type, in the order of the steps. */
  public <P extends Part> List<P> all(Class<P> type) {
    return parts.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Returns the metrics in the order of their tags. */
  public List<Metric> metrics() {
    return all(Metric.class).stream().sorted(Comparator.comparing(Metric::tag)).toList();
  }

  /** Returns the sentences of the metrics, which make up the summary. */
  public List<String> sentences() {
    return metrics().stream().map(Metric::sentence).filter(words -> !words.isEmpty()).toList();
  }

  /** Returns the first metric with that tag, or a metric with no value that reads "n/a". */
  public Metric get(Tag tag) {
    for (Part part : parts) {
      if (part instanceof Metric metric && metric.tag() == tag) {
        return metric;
      }
    }
    return Metric.of(tag, null);
  }
}
