package gpubench.results;

import com.fasterxml.jackson.annotation.JsonValue;
import gpubench.text.Setting;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A limit that a study's point must meet to be recommended, such as {@code verify_ms<=100}. */
public record Requirement(Figure figure, boolean isUpperLimit, double limit) {
  private static final Pattern FORM =
      Pattern.compile("\\s*([\\w-]+)\\s*([<>])=\\s*(\\d{1,15}(?:\\.\\d{0,15})?|\\.\\d{1,15})\\s*");

  /** The figures that a limit can name. */
  public enum Figure {
    /** The median time for one hash on one CPU core. */
    VERIFY_MS,
    /** The memory of one hash, or the dataset's size. */
    MEMORY_MIB,
    /** The inline kernel's rate over the honest kernel's. */
    INLINE_RATIO;

    /** Returns the run's figure, unless it was not measured or has a mark. */
    public Optional<Double> of(Run run, Description description) {
      Long ownBytes = run.pack().bytesPerHash();
      return switch (this) {
        case VERIFY_MS -> description.get(Tag.VERIFY_MS).trustedValue();
        case INLINE_RATIO -> description.get(Tag.INLINE_RATIO).trustedValue();
        case MEMORY_MIB ->
            run.rate().map(rate -> ownBytes == null ? rate.datasetMib() : ownBytes / 0x1p20);
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads the value of --require. */
  public static Requirement of(Setting option) {
    String names =
        Stream.of(Figure.values()).map(Figure::toString).collect(Collectors.joining(", "));
    String wanted =
        "NAME<=X or NAME>=X with a plain number, in quotes as in 'verify_ms<=100'. NAME is one of "
            + names;
    return parse(option.text()).orElseThrow(() -> option.invalid(wanted));
  }

  /** Reads what {@link #toString} writes. */
  static Optional<Requirement> parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Stream.of(Figure.values())
        .filter(figure -> figure.toString().equals(parts.group(1).replace('-', '_')))
        .findFirst()
        .map(
            figure ->
                new Requirement(
                    figure, parts.group(2).equals("<"), Double.parseDouble(parts.group(3))));
  }

  public boolean allows(double value) {
    return isUpperLimit ? value <= limit : value >= limit;
  }

  @JsonValue
  @Override
  public String toString() {
    return figure
        + (isUpperLimit ? "<=" : ">=")
        + BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
  }
}
