package gpubench.device;

import java.util.List;
import java.util.Map;

/**
 * The entry points of a source, and the symbols that a host can set, by the names that a driver
 * knows them by.
 */
public record Declarations(Map<String, Entry> entries, Map<String, Symbol> symbols) {
  public static final Declarations NONE = new Declarations(Map.of(), Map.of());

  /**
   * A kernel may write one that is not {@code constant}. One that is {@code blank} has no
   * initializer.
   */
  public record Symbol(int bytes, boolean constant, boolean blank) {}

  /** {@code groupSize} is the only one that the kernel allows, or 0 if it names none. */
  public record Entry(List<Parameter> parameters, int groupSize) {}

  /** {@code bytes} is 0 where the compiler does not tell. */
  public record Parameter(Kind kind, int bytes) {}

  /** What a parameter takes. */
  public enum Kind {
    BUFFER,
    VALUE,
    LOCAL_MEMORY,
    UNKNOWN
  }
}
