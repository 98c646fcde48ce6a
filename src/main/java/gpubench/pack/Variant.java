package gpubench.pack;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A choice of shape and tuning settings, as the tuner reports it and as --tune pins it. For
 * example, "shape=cuda,group_size=256". A null shape stands for the device's default shape.
 */
public record Variant(@Nullable String shape, Map<String, Integer> settings) {
  public static final Variant DEFAULT = new Variant(null, Map.of());
  static final String SHAPE = "shape";

  private static final Pattern PAIR =
      Pattern.compile("\\s*(?:shape\\s*=\\s*(\\S.*?)|([A-Za-z_]\\w*)\\s*=\\s*(-?\\d{1,9}))\\s*");

  /** Reads what {@link #toString} writes. */
  public static Optional<Variant> parse(String text) {
    String shape = null;
    Map<String, Integer> settings = new LinkedHashMap<>();
    for (String part : text.split(",", -1)) {
      Matcher pair = PAIR.matcher(part);
      if (!pair.matches()) {
        return Optional.empty();
      }
      if (pair.group(1) != null) {
        shape = pair.group(1);
      } else {
        settings.put(pair.group(2), Integer.valueOf(pair.group(3)));
      }
    }
    return Optional.of(new Variant(shape, settings));
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Variant fromJson(String text) {
    return text.isEmpty() ? DEFAULT : parse(text).orElseThrow();
  }

  @JsonValue
  @Override
  public String toString() {
    return Stream.concat(
            Stream.ofNullable(shape).map(name -> SHAPE + "=" + name),
            settings.entrySet().stream().map(Object::toString))
        .collect(Collectors.joining(","));
  }
}
