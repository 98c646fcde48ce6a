package gpubench.results.health;

import com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import com.google.errorprone.annotations.FormatMethod;

/** One line of a health check: what was checked, how that went, and whole sentences on why. */
public record Check(Name name, Result result, String detail) {
  /** The checks, in the order in which they are listed. */
  @EnumNaming(KebabCaseStrategy.class)
  public enum Name {
    MEMORY,
    BANDWIDTH,
    HASHES,
    STEADY_RATE,
    TEMPERATURE,
    CLOCKS,
    POWER_LIMIT,
    ECC,
    RETIRED_PAGES,
    REMAPPED_ROWS,
    PCIE_LINK,
    TRANSFER,
    OTHER_USERS;

    @FormatMethod
    Check passes(String format, Object... values) {
      return new Check(this, Result.PASS, String.format(format, values));
    }

    @FormatMethod
    public Check warns(String format, Object... values) {
      return new Check(this, Result.WARN, String.format(format, values));
    }

    @FormatMethod
    public Check fails(String format, Object... values) {
      return new Check(this, Result.FAIL, String.format(format, values));
    }

    @FormatMethod
    public Check isUnknown(String format, Object... values) {
      return new Check(this, Result.UNKNOWN, String.format(format, values));
    }
  }

  /** One {@code WARN} makes a card degraded, and one {@code FAIL} makes it faulty. */
  @EnumNaming(KebabCaseStrategy.class)
  public enum Result {
    PASS,
    WARN,
    FAIL,
    UNKNOWN
  }

  public boolean isAProblem() {
    return result == Result.WARN || result == Result.FAIL;
  }
}
