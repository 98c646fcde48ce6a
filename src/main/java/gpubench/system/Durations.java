package gpubench.system;

import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a length of time as users write it, in options and in variables alike. */
public final class Durations {
  /** Completes an error's "must be ...". */
  public static final String WANTED = "a time above 0, in seconds or such as 2m or 1.5h";

  private static final Pattern TIME =
      Pattern.compile("(\\d{1,9}\\.?\\d{0,9}|\\.\\d{1,9})\\s*(s?|m|min|h)");

  private Durations() {}

  /** Returns the seconds in a text such as 90, 90s, 2m or 1h, or nothing if it is not valid. */
  public static OptionalDouble seconds(String text) {
    Matcher time = TIME.matcher(text.strip());
    if (!time.matches() || Double.parseDouble(time.group(1)) == 0) {
      return OptionalDouble.empty();
    }
    int unit = time.group(2).startsWith("m") ? 60 : time.group(2).equals("h") ? 3600 : 1;
    return OptionalDouble.of(Double.parseDouble(time.group(1)) * unit);
  }
}
