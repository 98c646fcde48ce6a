package gpubench.pack.recipe;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The values of the variables at one launch, with the header as hex, and the shape's macros. */
public record Scope(String header, Map<Variable, BigInteger> numbers, Map<String, Integer> macros) {
  /** A value that the host knows at a launch. An expression uses its name in lower case. */
  public enum Variable {
    HEADER,
    NONCE,
    COUNT,
    TARGET,
    /** The first item of a set-up kernel's slice. */
    FIRST,
    /** How many times a repeated kernel has been launched for this batch. */
    LOOP,
    /** The first of the steps that one launch of a long kernel takes. */
    FIRST_STEP,
    /** The step before which that launch stops. */
    END_STEP,
    /** The place in the batch of a round's first digest. */
    FIRST_PLACE,
    /** The pack's size, which for {@link MemoryKind#PER_HASH} is the memory of one hash. */
    DATASET_MIB,
    DATASET_BYTES,
    /** The millionths of the dataset that the partial kernel is given. */
    STORED_PPM,
    /** The size of the pack's cache table. */
    CACHE_BYTES,
    /** Each part of a split buffer holds 2^part_shift items of 64 bytes. */
    PART_SHIFT,
    GROUP_SIZE,
    NONCES_PER_THREAD;

    public String identifier() {
      return name().toLowerCase(Locale.ROOT);
    }

    public static boolean anyIsTheDatasetSize(Set<Variable> variables) {
      return variables.contains(DATASET_MIB) || variables.contains(DATASET_BYTES);
    }
  }

  public static Scope of(String header) {
    return new Scope(header, Map.of(), Map.of());
  }

  /** Sets a variable to an unsigned number. */
  public Scope with(Variable variable, long value) {
    byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    return with(variable, new BigInteger(1, bytes));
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
