package gpubench.family.autolykos2;

import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Reference;
import gpubench.system.Words;
import gpubench.text.Text;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.bouncycastle.crypto.digests.Blake2bDigest;
import org.bouncycastle.util.BigIntegers;

/** Autolykos v2 on the CPU. It computes each entry as needed, so that the host holds no table. */
record AutolykosReference(Autolykos algorithm) implements Reference {
  private static final int DIGEST_BYTES = 32;
  private static final byte[] PADDING = padding();

  /** A device stores each entry as a little-endian number. */
  @Override
  public int[] item(int index) {
    return Words.joined(stored(2 * index), stored(2 * index + 1));
  }

  @Override
  public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
    long entries = algorithm.datasetBytes(datasetMib) / Autolykos.ENTRY_BYTES;
    return IntStream.range(0, count)
        .mapToObj(i -> HexFormat.of().parseHex(header + Text.hex(firstNonce + i)))
        .map(message -> HexFormat.of().formatHex(hash(message, entries)))
        .toList();
  }

  private byte[] hash(byte[] message, long entries) {
    long first = ByteBuffer.wrap(blake2b(message)).getLong(DIGEST_BYTES - Long.BYTES);
    byte[] seed = blake2b(entry((int) Long.remainderUnsigned(first, entries)), message);
    ByteBuffer twice = ByteBuffer.allocate(2 * DIGEST_BYTES).put(seed).put(seed);
    BigInteger sum =
        IntStream.range(0, Autolykos.SUMMED)
            .mapToObj(
                k ->
                    new BigInteger(
                        1, entry((int) (Integer.toUnsignedLong(twice.getInt(k)) % entries))))
            .reduce(BigInteger.ZERO, BigInteger::add);
    return blake2b(BigIntegers.asUnsignedByteArray(DIGEST_BYTES, sum));
  }

  private int[] stored(int index) {
    return Words.of(Arrays.copyOf(Order.LITTLE.arrange(entry(index)), Autolykos.ENTRY_BYTES));
  }

  private byte[] entry(int index) {
    byte[] start = ByteBuffer.allocate(Long.BYTES).putInt(index).putInt(algorithm.block()).array();
    return Arrays.copyOfRange(blake2b(start, PADDING), 1, DIGEST_BYTES);
  }

  private static byte[] padding() {
    ByteBuffer numbers = ByteBuffer.allocate(1024 * Long.BYTES);
    LongStream.range(0, 1024).forEach(numbers::putLong);
    return numbers.array();
  }

  private static byte[] blake2b(byte[]... parts) {
    Blake2bDigest digest = new Blake2bDigest(Byte.SIZE * DIGEST_BYTES);
    for (byte[] part : parts) {
      digest.update(part, 0, part.length);
    }
    byte[] hash = new byte[DIGEST_BYTES];
    digest.doFinal(hash, 0);
    return hash;
  }
}
