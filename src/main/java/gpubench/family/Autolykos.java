package gpubench.family;

import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Recipe;
import gpubench.system.Words;
import gpubench.text.Text;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.bouncycastle.util.BigIntegers;

/**
 * Autolykos v2, Ergo's proof of work, at one block height. Its table has no cache behind it: every
 * entry is a hash of its index and the height.
 */
public record Autolykos(int block, int datasetMib) implements BuiltInAlgorithm {
  // Up to this size, the number of an entry fits 32 bits.
  private static final int MAX_MIB = 131071;
  private static final int ENTRY_BYTES = 32;
  private static final int SUMMED = 32;
  private static final int FIRST_GROWTH = 614_400;
  private static final int LAST_GROWTH = 4_198_400;
  private static final int BLOCKS_PER_GROWTH = 51_200;

  /** Declares the parameters. A table of another size than the block's is for trials. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<Integer> BLOCK =
        Parameter.number("block", "the block's height", 0, Integer.MAX_VALUE).byDefault(0);
    private static final Parameter<Integer> DATASET_MIB =
        Parameter.mebibytes("dataset_mib", "the table's size", MAX_MIB)
            .byDefaultDerived("the block's");

    public Family() {
      super("autolykos2", List.of("autolykos2", "common"), BLOCK, DATASET_MIB);
    }

    @Override
    protected Autolykos algorithm(ParameterValues values) {
      int block = values.get(BLOCK);
      return new Autolykos(block, values.get(DATASET_MIB, properMib(block)));
    }
  }

  /** Returns the size of the block's real table, rounded up to whole MiB. */
  private static int properMib(int block) {
    return (int) Math.ceilDiv(properBytes(block), 1 << 20);
  }

  private static long properBytes(int block) {
    long entries = 1 << 26;
    int last = Math.min(block, LAST_GROWTH);
    for (int height = FIRST_GROWTH; height <= last; height += BLOCKS_PER_GROWTH) {
      entries = entries / 100 * 105;
    }
    return entries * ENTRY_BYTES;
  }

  @Override
  public String summary() {
    return String.format(
        "autolykos2, block %s, table %s MiB%s",
        block, datasetMib, caveat(datasetMib).isPresent() ? " (resized)" : "");
  }

  @Override
  public int maxDatasetMib() {
    return MAX_MIB;
  }

  @Override
  public long datasetBytes(int mib) {
    return mib == properMib(block) ? properBytes(block) : (long) mib << 20;
  }

  @Override
  public Optional<String> caveat(int mib) {
    int proper = properMib(block);
    return mib == proper
        ? Optional.empty()
        : Optional.of("not Autolykos proper, whose table has " + proper + " MiB at this block");
  }

  @Override
  public Reference newReference() {
    return new CpuReference(this);
  }

  @Override
  public String identity() {
    return "autolykos2 " + block;
  }

  @Override
  public Reads reads() {
    return new Reads(1 + SUMMED, ENTRY_BYTES);
  }

  /** An item is two entries, so the table may hold one entry more than is ever read. */
  @Override
  public Recipe recipe() {
    return Recipes.forDataset(this, List.of(Value.u32(String.valueOf(block))), 0);
  }

  /** Computes each entry as needed, so that the host holds no table. */
  private record CpuReference(Autolykos algorithm) implements Reference {
    private static final int DIGEST_BYTES = 32;
    private static final byte[] PADDING = padding();

    /** A device stores each entry as a little-endian number. */
    @Override
    public int[] item(int index) {
      return Words.joined(stored(2 * index), stored(2 * index + 1));
    }

    @Override
    public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
      long entries = algorithm.datasetBytes(datasetMib) / ENTRY_BYTES;
      return IntStream.range(0, count)
          .mapToObj(i -> HexFormat.of().parseHex(header + Text.hex(firstNonce + i)))
          .map(message -> HexFormat.of().formatHex(hash(message, entries)))
          .toList();
    }

    private byte[] hash(byte[] message, long entries) {
      long first =
          ByteBuffer.wrap(Blake2b.hash(DIGEST_BYTES, message)).getLong(DIGEST_BYTES - Long.BYTES);
      byte[] seed =
          Blake2b.hash(DIGEST_BYTES, entry((int) Long.remainderUnsigned(first, entries)), message);
      ByteBuffer twice = ByteBuffer.allocate(2 * DIGEST_BYTES).put(seed).put(seed);
      BigInteger sum = BigInteger.ZERO;
      for (int k = 0; k < SUMMED; k++) {
        int index = (int) (Integer.toUnsignedLong(twice.getInt(k)) % entries);
        sum = sum.add(new BigInteger(1, entry(index)));
      }
      return Blake2b.hash(DIGEST_BYTES, BigIntegers.asUnsignedByteArray(DIGEST_BYTES, sum));
    }

    private int[] stored(int index) {
      return Words.of(Arrays.copyOf(Order.LITTLE.arrange(entry(index)), ENTRY_BYTES));
    }

    private byte[] entry(int index) {
      byte[] start =
          ByteBuffer.allocate(Long.BYTES).putInt(index).putInt(algorithm.block()).array();
      return Arrays.copyOfRange(Blake2b.hash(DIGEST_BYTES, start, PADDING), 1, DIGEST_BYTES);
    }

    private static byte[] padding() {
      ByteBuffer numbers = ByteBuffer.allocate(1024 * Long.BYTES);
      LongStream.range(0, 1024).forEach(numbers::putLong);
      return numbers.array();
    }
  }
}
