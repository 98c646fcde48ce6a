package gpubench.text;

import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Formats numbers and names for printing, the same in every locale, and checks single words. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  private Text() {}

  /** Formats a number with the given decimals, or with more if it needs them for three digits. */
  public static String figure(double value, int decimals) {
    BigDecimal exact = BigDecimal.valueOf(value);
    int forThreeDigits = value == 0 ? 0 : 3 - exact.precision() + exact.scale();
    return fixed(value, Math.max(decimals, forThreeDigits));
  }

  public static String fixed(double value, int decimals) {
    return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).toPlainString();
  }

  public static String rate(double mhashPerS) {
    return figure(mhashPerS, 1);
  }

  public static String size(long mib) {
    return mib > 0 && mib % 1024 == 0 ? mib / 1024 + " GiB" : mib + " MiB";
  }

  /** Returns the size in the largest unit that it is a whole number of. */
  public static String bytes(long bytes) {
    return bytes % (1 << 20) == 0
        ? size(bytes >> 20)
        : bytes % 1024 == 0 ? bytes / 1024 + " KiB" : bytes + " bytes";
  }

  /** Removes the login and the query from each URL, since either may grant write access. */
  public static String withoutUrlSecrets(String text) {
    // A password may hold a / or a ?, but a colon before a port does not start one.
    return text.replaceAll("(?i)(https?:/+)[^\\s/:\\[]*:(?!\\d+/)\\S*@", "$1")
        .replaceAll("(?i)(https?:/+)[^\\s/?]*@", "$1")
        .replaceAll("([./][^\\s?]*)\\?[^\\s']*=[^\\s']*", "$1");
  }

  /** Formats a time in UTC for a folder's name, as in "20300102-235959". */
  public static String stamp(Instant time) {
    return DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
        .withZone(ZoneOffset.UTC)
        .format(time);
  }

  public static String duration(long seconds) {
    return seconds < 60 ? seconds + " s" : seconds / 60 + " min " + seconds % 60 + " s";
  }

  /**
   * Returns the name, with a number after it if it is taken, and adds the result to the set. Case
   * is ignored, as some file systems ignore it.
   */
  public static String unused(String name, Set<String> takenInLowerCase) {
    String unused = name;
    for (int number = 2; !takenInLowerCase.add(unused.toLowerCase(Locale.ROOT)); number++) {
      unused = name + "-" + number;
    }
    return unused;
  }

  public static String hex(long value) {
    return HexFormat.of().toHexDigits(value);
  }

  public static String oneLine(String text) {
    return CONTROL.matcher(text).replaceAll(" ");
  }

  /** Returns the constant as users write it: {@code MEMORY_HARD} is "memory-hard". */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Parses an enum constant. {@code origin} is the option or field that an error names. */
  public static <E extends Enum<E>> E constant(Class<E> type, String word, String origin) {
    List<String> words = new ArrayList<>();
    for (E constant : type.getEnumConstants()) {
      if (word(constant).equalsIgnoreCase(word)) {
        return constant;
      }
      words.add(word(constant));
    }
    throw invalid(origin, word, "one of " + String.join(", ", words));
  }

  /**
   * Checks for that many bytes of hex, with or without 0x, and returns the digits in lower case.
   */
  public static String hexBytes(String text, int bytes, String origin) {
    String digits = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^0x", "");
    if (digits.length() != 2 * bytes || !digits.chars().allMatch(HexFormat::isHexDigit)) {
      throw invalid(origin, text, 2 * bytes + " hex digits");
    }
    return digits;
  }

  public static BenchException invalid(String origin, String found, String wanted) {
    String shown = found.length() > 80 ? found.substring(0, 77) + "..." : found;
    return new BadInputException(
        origin + " is '" + oneLine(shown) + "', but must be " + wanted + ".");
  }

  /** Returns a figure without the zeros that would follow its point. */
  public static String plain(double value, int decimals) {
    return new BigDecimal(figure(value, decimals)).stripTrailingZeros().toPlainString();
  }

  /** Returns a figure for programs to read: six digits, and no exponent. */
  public static String exact(double value) {
    return new BigDecimal(value, new MathContext(value == Math.rint(value) ? 0 : 6))
        .stripTrailingZeros()
        .toPlainString();
  }

  /** Formats a number as "2.78e-12", for figures that differ by many powers of ten. */
  public static String scientific(double value) {
    return String.format(Locale.ROOT, "%.2e", value).replaceFirst("e\\+?(-?)0?", "e$1");
  }

  public static String count(long number, String one, String several) {
    return number + " " + (number == 1 ? one : several);
  }

  public static String percent(double share) {
    return fixed(100 * share, 2) + "%";
  }

  /** Shortens a digest to its first 12 digits. */
  public static String brief(String digest) {
    return digest.substring(0, Math.min(12, digest.length()));
  }
}
