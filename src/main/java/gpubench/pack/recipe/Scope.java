package gpubench.pack.recipe;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;

/** The values of the variables at one launch, and the shape's macros. The header is hex. */
public record Scope(String header, Map<Variable, BigInteger> numbers, Map<String, Integer> macros) {
  public static Scope of(String header) {
    return new Scope(header, Map.of(), Map.of());
  }

  /** The value is unsigned. */
  public Scope with(Variable variable, long value) {
    return with(
        variable, new BigInteger(1, ByteBuffer.allocate(Long.BYTES).putLong(value).array()));
  }

  public Scope with(Variable variable, BigInteger value) {
    Map<Variable, BigInteger> more = new EnumMap<>(Variable.class);
    more.putAll(numbers);
    more.put(variable, value);
    return new Scope(header, more, macros);
  }

  public Scope withMacros(Map<String, Integer> defines) {
    return new Scope(header, numbers, defines);
  }

  BigInteger get(Variable variable) {
    return requireNonNull(numbers.get(variable), variable::identifier);
  }
}
