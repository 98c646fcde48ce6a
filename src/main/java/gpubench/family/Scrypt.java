package gpubench.family;

import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.OwnMemoryAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Storage;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The password hash scrypt (RFC 7914) at one cost. The default cost is the one that its paper
 * suggests for a login.
 */
public record Scrypt(int n, int r, int p) implements OwnMemoryAlgorithm {
  // The probe's kernels grow with the width of a read, and a wider one is no faster.
  private static final int WIDEST_READ = 4096;
  private static final String KEEP_EVERY = "KEEP_EVERY";
  private static final Map<String, Integer> MACROS = Map.of(KEEP_EVERY, 1, "TEAM", 1);

  private static final int MOST_N = 1 << 30;
  // The CPU reference holds all p blocks in one array, and counts its bits in an int.
  private static final int MOST_R_TIMES_P = 1 << 20;

  /** Declares scrypt's parameters. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<Integer> N =
        Parameter.number("n", "the blocks of one hash, a power of two", 2, MOST_N).byDefault(16384);
    private static final Parameter<Integer> R =
        Parameter.number("r", "the size of a block, in 128 bytes", 1, MOST_R_TIMES_P).byDefault(8);
    private static final Parameter<Integer> P =
        Parameter.number("p", "the times that a hash fills and reads them", 1, MOST_PASSES)
            .byDefault(1);

    public Family() {
      super("scrypt", List.of("scrypt", "common"), N, R, P);
    }

    @Override
    protected Scrypt algorithm(ParameterValues values) {
      int n = values.get(N);
      if (Integer.bitCount(n) != 1) {
        throw values.invalid(N, "a power of two, such as " + Integer.highestOneBit(n));
      }
      int r = values.get(R);
      int p = values.get(P);
      if (n > mostN(r)) {
        throw values.clash(
            "RFC 7914 needs n below 2^(16 r)", values.lower(N, mostN(r)), values.raise(R, 2));
      }
      if (p > MOST_R_TIMES_P / r) {
        throw values.clash(
            "r times p can be at most " + MOST_R_TIMES_P,
            values.lower(P, MOST_R_TIMES_P / r),
            values.lower(R, MOST_R_TIMES_P / p));
      }
      return new Scrypt(n, r, p);
    }
  }

  /** RFC 7914 wants N below 2^(16 r). */
  private static int mostN(int r) {
    return r == 1 ? 1 << 15 : MOST_N;
  }

  @Override
  public String summary() {
    return String.format("scrypt, N %s, r %s, p %s, memory %s", n, r, p, Text.bytes(ownBytes()));
  }

  @Override
  public String identity() {
    return "scrypt " + r + " " + p + (datasetMib() == 0 ? " " + n : "");
  }

  @Override
  public long ownBytes() {
    return n * blockBytes();
  }

  @Override
  public String sizeParameters() {
    return "n or r";
  }

  @Override
  public String sizeParameter() {
    return "n";
  }

  @Override
  public String howToFit(long bytes) {
    long mostN = Long.highestOneBit(bytes / blockBytes());
    return mostN >= 2
        ? "lower n to at most " + mostN
        : "lower n to 2 and r to at most " + bytes / 256;
  }

  @Override
  public Optional<String> objectionTo(int mib) {
    long blocks = datasetBytes(mib) / blockBytes();
    boolean allowed = Long.bitCount(blocks) == 1 && blocks >= 2 && blocks <= mostN(r);
    return allowed && datasetBytes(mib) % blockBytes() == 0
        ? Optional.empty()
        : Optional.of("no N that RFC 7914 allows gives " + mib + " MiB with r = " + r);
  }

  /** Returns the size of the largest N that fits, if that is whole MiB. */
  @Override
  public int sizeNear(int mib) {
    long bytes = Long.highestOneBit(datasetBytes(mib) / blockBytes()) * blockBytes();
    return bytes > 0 && bytes % (1 << 20) == 0 ? (int) (bytes >> 20) : mib;
  }

  @Override
  public int passes() {
    return p;
  }

  /**
   * Each of the p passes writes the blocks that the kernel keeps, and then reads N blocks. To get a
   * block that was not kept, the kernel reads one kept block and computes forward from it.
   */
  @Override
  public Reads reads(int mib, Map<String, Integer> macros) {
    long blocksRead = datasetBytes(mib) / blockBytes();
    long blocksWritten = Math.ceilDiv(blocksRead, macros.getOrDefault(KEEP_EVERY, 1));
    int width = (int) Math.min(WIDEST_READ, blockBytes());
    return new Reads((double) p * (blocksRead + blocksWritten) * blockBytes() / width, width);
  }

  @Override
  public byte[] hash(byte[] password, byte[] salt, long bytes) {
    return ScryptFunction.hash(password, salt, (int) (bytes / blockBytes()), r, p, hashBytes());
  }

  /**
   * A hash holds its p blocks, the blocks that it keeps, and 128 bytes for its HMAC key. A loop's
   * first N steps write, and the others read.
   */
  @Override
  public Recipe recipe() {
    String blocks = "dataset_bytes / " + blockBytes();
    String held = p + " + round_up(" + blocks + ", KEEP_EVERY) / KEEP_EVERY";
    String working = "round_up(count, group_size * nonces_per_thread) * 3 * " + blockBytes();
    return Recipes.forOwnMemory(
        Expression.of("(" + held + ") * " + blockBytes() + " + 128", MACROS),
        List.of(Storage.zeroed("buffer of working blocks", working)),
        Value.u32(blocks),
        Expression.of("count * " + p),
        Expression.of("round_up(count, nonces_per_thread) / nonces_per_thread * TEAM", MACROS),
        p,
        Expression.of("2 * (" + blocks + ")"));
  }

  @Override
  public Map<String, String> generatedSource() {
    String macros = "#define R " + r + "\n#define P " + p + "\n";
    return Map.of("algorithm.h", "// From pack.json's parameters.\n\n" + macros);
  }

  private long blockBytes() {
    return 128L * r;
  }
}
