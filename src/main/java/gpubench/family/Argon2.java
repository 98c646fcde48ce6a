package gpubench.family;

import static gpubench.family.Argon2Function.BLOCK_BYTES;
import static gpubench.family.Argon2Function.SLICES;

import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.OwnMemoryAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Recipe;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The password hash Argon2 (RFC 9106, version 0x13) at one cost, with no secret and no associated
 * data. The default cost is the RFC's second recommendation.
 */
public record Argon2(Type type, int memoryKib, int passes, int lanes)
    implements OwnMemoryAlgorithm {
  private static final int LEAST_KIB_PER_LANE = 8;

  /** Declares Argon2's parameters. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<Type> VARIANT =
        Parameter.choice("variant", "V", "id, d or i", Type.ID);
    private static final Parameter<Integer> MEMORY_KIB =
        Parameter.kibibytes(
                "memory_kib", "the memory of one hash", LEAST_KIB_PER_LANE, Integer.MAX_VALUE)
            .byDefault(65536);
    private static final Parameter<Integer> PASSES =
        Parameter.number("passes", "the passes over it", 1, MOST_PASSES).byDefault(3);
    private static final Parameter<Integer> LANES =
        Parameter.number("lanes", "its lanes", 1, (1 << 24) - 1).byDefault(4);

    public Family() {
      super("argon2", List.of("argon2", "common"), VARIANT, MEMORY_KIB, PASSES, LANES);
    }

    @Override
    protected Argon2 algorithm(ParameterValues values) {
      Argon2 hash =
          new Argon2(
              values.get(VARIANT), values.get(MEMORY_KIB), values.get(PASSES), values.get(LANES));
      if (hash.memoryKib < LEAST_KIB_PER_LANE * hash.lanes) {
        throw values.clash(
            "Argon2 needs " + LEAST_KIB_PER_LANE + " KiB for each lane",
            values.lower(LANES, hash.memoryKib / LEAST_KIB_PER_LANE),
            values.raise(MEMORY_KIB, LEAST_KIB_PER_LANE * hash.lanes));
      }
      return hash;
    }
  }

  /** The variant, with the number that the RFC gives it. */
  enum Type {
    D(0),
    I(1),
    ID(2);

    final int number;

    Type(int number) {
      this.number = number;
    }
  }

  @Override
  public String summary() {
    return String.format(
        "argon2%s, memory %s KiB, passes %s, lanes %s", Text.word(type), memoryKib, passes, lanes);
  }

  @Override
  public String identity() {
    String size = datasetMib() == 0 ? " " + memoryKib : "";
    return "argon2 " + type.number + " " + passes + " " + lanes + size;
  }

  @Override
  public long ownBytes() {
    return (long) memoryKib * BLOCK_BYTES;
  }

  @Override
  public String sizeParameters() {
    return "memory_kib";
  }

  @Override
  public String howToFit(long bytes) {
    long kib = bytes / BLOCK_BYTES;
    long mostLanes = kib / LEAST_KIB_PER_LANE;
    String fewerLanes = lanes > mostLanes ? " and lanes to at most " + mostLanes : "";
    return "lower memory_kib to at most " + kib + fewerLanes;
  }

  @Override
  public Optional<String> objectionTo(int mib) {
    int leastKib = LEAST_KIB_PER_LANE * lanes;
    return mib * 1024L < leastKib
        ? Optional.of(lanes + " lanes need at least " + leastKib + " KiB")
        : Optional.empty();
  }

  /**
   * Each step reads a reference block and writes a new block. After the first pass it also reads
   * the block that it overwrites (RFC 9106, section 3.2, step 6). The previous block is still in
   * registers, and the address blocks of Argon2i never reach the memory.
   */
  @Override
  public Reads reads(int mib, Map<String, Integer> macros) {
    long blocks = datasetBytes(mib) / BLOCK_BYTES / SLICES / lanes * SLICES * lanes;
    return new Reads((double) blocks * (3 * passes - 1), BLOCK_BYTES);
  }

  @Override
  public byte[] hash(byte[] password, byte[] salt, long bytes) {
    return Argon2Function.hash(this, (int) (bytes / BLOCK_BYTES), password, salt, hashBytes());
  }

  /**
   * Each loop computes one slice of a pass, because Argon2's lanes must wait for each other after
   * every slice, and a GPU can do that only between launches.
   */
  @Override
  public Recipe recipe() {
    String onACpu = "round_up(count, nonces_per_thread) / nonces_per_thread";
    String mixThreads = "SHAPE_CPU * " + onACpu + " + (1 - SHAPE_CPU) * count * 32 * " + lanes;
    return Recipes.forOwnMemory(
        Expression.of("dataset_bytes"),
        List.of(),
        Value.u32("dataset_bytes / " + BLOCK_BYTES),
        Expression.of("count * 2 * " + lanes),
        Expression.of(mixThreads, Map.of("SHAPE_CPU", 0)),
        SLICES * passes,
        Expression.of("dataset_bytes / " + (long) BLOCK_BYTES * SLICES * lanes));
  }

  @Override
  public Map<String, String> generatedSource() {
    String macros =
        "#define TYPE %s\n#define PASSES %s\n#define LANES %s\n"
            .formatted(type.number, passes, lanes);
    return Map.of("algorithm.h", "// From pack.json's parameters.\n\n" + macros);
  }
}
