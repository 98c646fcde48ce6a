package gpubench.family.argon2;

import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.OwnMemoryAlgorithm;
import gpubench.pack.recipe.OwnMemoryRecipe;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Value;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/** Argon2 version 0x13 at one cost, with no secret and no associated data. */
record Argon2(Type type, int memoryKib, int passes, int lanes) implements OwnMemoryAlgorithm {
  static final int LEAST_KIB_PER_LANE = 8;
  private static final int BLOCK_BYTES = 1024;
  private static final int SLICES = 4;

  /** The variant, and the number that it goes by in the hash. */
  enum Type {
    D(Argon2Parameters.ARGON2_d),
    I(Argon2Parameters.ARGON2_i),
    ID(Argon2Parameters.ARGON2_id);

    private final int number;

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
    return "argon2 "
        + type.number
        + " "
        + passes
        + " "
        + lanes
        + (datasetMib() == 0 ? " " + memoryKib : "");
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
    return "lower memory_kib to at most "
        + kib
        + (lanes > mostLanes ? " and lanes to at most " + mostLanes : "");
  }

  @Override
  public Optional<String> objectionTo(int mib) {
    return Optional.of(lanes + " lanes need at least " + LEAST_KIB_PER_LANE * lanes + " KiB")
        .filter(_ -> mib * 1024L < LEAST_KIB_PER_LANE * (long) lanes);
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
    Argon2BytesGenerator generator = new Argon2BytesGenerator();
    generator.init(
        new Argon2Parameters.Builder(type.number)
            .withVersion(Argon2Parameters.ARGON2_VERSION_13)
            .withMemoryAsKB((int) (bytes / BLOCK_BYTES))
            .withIterations(passes)
            .withParallelism(lanes)
            .withSalt(salt)
            .build());
    byte[] hash = new byte[hashBytes()];
    generator.generateBytes(password, hash);
    return hash;
  }

  /**
   * A loop is one slice of a pass, since a GPU's lanes can wait for each other only between
   * launches.
   */
  @Override
  public Recipe recipe() {
    return new OwnMemoryRecipe(
            Expression.of("dataset_bytes"),
            List.of(),
            Value.u32("dataset_bytes / " + BLOCK_BYTES),
            Expression.of("count * 2 * " + lanes),
            Expression.of(
                "SHAPE_CPU * round_up(count, nonces_per_thread) / nonces_per_thread + (1 -"
                    + " SHAPE_CPU) * count * 32 * "
                    + lanes,
                Map.of("SHAPE_CPU", 0)),
            SLICES * passes,
            Expression.of("dataset_bytes / " + (long) BLOCK_BYTES * SLICES * lanes))
        .recipe();
  }

  @Override
  public Map<String, String> generatedSource() {
    return Map.of(
        "algorithm.h",
        String.format(
            """
            // From pack.json's parameters.

            #define TYPE %s
            #define PASSES %s
            #define LANES %s
            """,
            type.number, passes, lanes));
  }
}
