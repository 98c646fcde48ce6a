package gpubench.text;

import gpubench.system.Durations;
import gpubench.system.error.BenchException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A value as the user wrote it, together with its origin, which is the flag or variable that an
 * error should name. Each method reads the text as one kind of value, or refuses it. For example,
 * {@code new Setting("--iter", "x").integer(1, 9)} fails with "--iter is 'x', but must be a whole
 * number from 1 to 9."
 */
public record Setting(String origin, String text) {
  private static final int MAX_MINUTES = 7 * 24 * 60;

  /** Returns an environment variable's value. An empty variable counts as unset. */
  public static Optional<Setting> ofVariable(String name, Map<String, String> environment) {
    Setting value = new Setting("the variable " + name, environment.getOrDefault(name, ""));
    // Java puts this character in place of the bytes that it could not decode.
    if (value.text.contains("\uFFFD")) {
      throw value.invalid(
          "text in this locale's encoding. Write it in UTF-8 and set LC_ALL=C.UTF-8");
    }
    return value.text.isBlank() ? Optional.empty() : Optional.of(value);
  }

  public boolean is(String word) {
    return text.strip().equalsIgnoreCase(word);
  }

  /** Returns the values between commas. */
  public List<Setting> items() {
    return Stream.of(text.split(",", -1)).map(item -> new Setting(origin, item)).toList();
  }

  /** Reads a time such as 90, 90s, 2m or 1h. */
  public double seconds() {
    return Durations.seconds(text).orElseThrow(() -> invalid(Durations.WANTED));
  }

  public String text(int maxLength) {
    if (text.length() > maxLength) {
      throw invalid("at most " + maxLength + " characters");
    }
    return text;
  }

  public int integer(int min, int max) {
    return wholeNumber(text.strip(), min, max, "");
  }

  /** Reads a size in MiB, such as 512 or 1.5GiB. */
  public int mebibytes(int min, int max) {
    return size(20, min, max);
  }

  /** Reads a size in KiB, such as 512 or 64MiB. */
  public int kibibytes(int min, int max) {
    return size(10, min, max);
  }

  /** Reads a size in units of 2^unitShift bytes, which a number with no unit is in already. */
  private int size(int unitShift, int min, int max) {
    Matcher size =
        Pattern.compile("(?i)(\\d{1,10}(?:\\.\\d{1,9})?)\\s*([KMGT])(?:iB?)?")
            .matcher(text.strip());
    String digits = text.strip();
    if (size.matches()) {
      int shift = 10 * ("KMGT".indexOf(size.group(2).toUpperCase(Locale.ROOT)) + 1) - unitShift;
      digits =
          new BigDecimal(size.group(1))
              .multiply(new BigDecimal(Math.scalb(1.0, shift)))
              .stripTrailingZeros()
              .toPlainString();
    }
    return wholeNumber(digits, min, max, ", or as much with a unit such as MiB or GiB");
  }

  private int wholeNumber(String digits, int min, int max, String orElse) {
    if (!digits.matches("\\d{1,10}")
        || Long.parseLong(digits) < min
        || Long.parseLong(digits) > max) {
      throw invalid("a whole number from " + min + " to " + max + orElse);
    }
    return Integer.parseInt(digits);
  }

  /** Reads minutes, or a time with its unit. */
  public double minutes() {
    return text.strip().matches("[\\d.]+\\s*(s|m|min|h)") && seconds() <= 60.0 * MAX_MINUTES
        ? seconds() / 60
        : fraction(text, MAX_MINUTES, "0.5, or a time such as 90s");
  }

  /** Reads a percentage above 0 and up to 50, with or without its sign, as a fraction. */
  public double percentAsShare() {
    return fraction(text.strip().replaceFirst("%$", ""), 50, "0.5%") / 100;
  }

  /** Reads a percentage from 0 to 100 as a fraction. */
  public double thresholdAsShare() {
    String digits = text.strip().replaceFirst("%$", "");
    return digits.matches("0+(\\.0*)?") ? 0 : fraction(digits, 100, "2.5%") / 100;
  }

  /** Reads a percentage from 0 to 100 as millionths. */
  public int percentAsPpm() {
    String digits = text.strip().replaceFirst("%$", "");
    if (!digits.matches("\\d{1,3}(\\.\\d{0,4})?") || Double.parseDouble(digits) > 100) {
      throw invalid("a percentage from 0 to 100 with up to four decimals, such as 50 or 99.5");
    }
    return new BigDecimal(digits).movePointRight(4).intValueExact();
  }

  public double price() {
    return fraction(text, 1_000_000_000, "2.49");
  }

  private double fraction(String digits, int max, String example) {
    double number =
        digits.strip().matches("\\d{1,10}\\.?\\d{0,20}|\\.\\d{1,20}")
            ? Double.parseDouble(digits)
            : 0;
    if (number == 0 || number > max) {
      throw invalid(
          "a number above 0 and up to " + max + ", with a point for fractions, such as " + example);
    }
    return number;
  }

  /** Reads a number in decimal or as 0x hex, up to 2^64 - 1. */
  public long unsignedLong() {
    String digits = text.strip().toLowerCase(Locale.ROOT);
    if (digits.matches("\\d{1,40}|0x\\p{XDigit}{1,40}")) {
      BigInteger value =
          digits.startsWith("0x")
              ? new BigInteger(digits.substring(2), 16)
              : new BigInteger(digits);
      if (value.bitLength() <= Long.SIZE) {
        return value.longValue();
      }
    }
    throw invalid("a number from 0 to 2^64 - 1, in decimal or as 0x hex");
  }

  public <E extends Enum<E>> E constant(Class<E> type) {
    return Text.constant(type, text.strip(), origin);
  }

  public Path path() {
    if (text.isEmpty()) {
      throw invalid("the name of a file or folder");
    }
    return Path.of(text);
  }

  public BenchException invalid(String wanted) {
    return Text.invalid(origin, text, wanted);
  }
}
