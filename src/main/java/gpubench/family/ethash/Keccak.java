package gpubench.family.ethash;

import static java.lang.Long.rotateLeft;

import gpubench.system.Words;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The Keccak permutations, and the hashes Keccak-256 and Keccak-512. They use the original padding,
 * and so differ from SHA-3.
 */
public final class Keccak {
  private static final int CELLS = 25;
  private static final long[] CONSTANTS_1600 = roundConstants();
  private static final long[] CONSTANTS_800 =
      LongStream.of(CONSTANTS_1600).limit(22).map(constant -> doubled((int) constant)).toArray();

  private Keccak() {}

  /** Applies Keccak-f[800] to a state of 25 words. */
  public static int[] f800(int[] words) {
    // A 64-bit cell that holds a 32-bit word twice rotates exactly as that word does. So the
    // code of Keccak-f[1600] also computes Keccak-f[800].
    long[] cells = IntStream.of(words).mapToLong(Keccak::doubled).toArray();
    permute(cells, CONSTANTS_800);
    return LongStream.of(cells).mapToInt(cell -> (int) cell).toArray();
  }

  static int[] hash256(int[] message) {
    return hash(Words.bytes(message), 8);
  }

  static int[] hash512(int[] message) {
    return hash(Words.bytes(message), 16);
  }

  static int[] hash(byte[] message, int digestWords) {
    int block = CELLS * Long.BYTES - 2 * digestWords * Integer.BYTES;
    byte[] padded = Arrays.copyOf(message, (message.length / block + 1) * block);
    padded[message.length] ^= 0x01;
    padded[padded.length - 1] ^= (byte) 0x80;
    long[] cells = new long[CELLS];
    ByteBuffer input = ByteBuffer.wrap(padded).order(ByteOrder.LITTLE_ENDIAN);
    while (input.hasRemaining()) {
      for (int i = 0; i < block / Long.BYTES; i++) {
        cells[i] ^= input.getLong();
      }
      permute(cells, CONSTANTS_1600);
    }
    int[] digest = new int[digestWords];
    for (int i = 0; i < digestWords; i++) {
      digest[i] = (int) (cells[i / 2] >>> (i % 2 * Integer.SIZE));
    }
    return digest;
  }

  private static void permute(long[] cells, long[] constants) {
    long[] other = new long[CELLS];
    for (int i = 0; i < constants.length; i += 2) {
      round(cells, other, constants[i]);
      round(other, cells, constants[i + 1]);
    }
  }

  // The loops are unrolled, since building a cache table takes millions of permutations in a row.
  private static void round(long[] a, long[] b, long constant) {
    long d0 = column(a, 4) ^ rotateLeft(column(a, 1), 1);
    long d1 = column(a, 0) ^ rotateLeft(column(a, 2), 1);
    long d2 = column(a, 1) ^ rotateLeft(column(a, 3), 1);
    long d3 = column(a, 2) ^ rotateLeft(column(a, 4), 1);
    long d4 = column(a, 3) ^ rotateLeft(column(a, 0), 1);
    row(
        b,
        0,
        a[0] ^ d0,
        rotateLeft(a[6] ^ d1, 44),
        rotateLeft(a[12] ^ d2, 43),
        rotateLeft(a[18] ^ d3, 21),
        rotateLeft(a[24] ^ d4, 14));
    row(
        b,
        5,
        rotateLeft(a[3] ^ d3, 28),
        rotateLeft(a[9] ^ d4, 20),
        rotateLeft(a[10] ^ d0, 3),
        rotateLeft(a[16] ^ d1, 45),
        rotateLeft(a[22] ^ d2, 61));
    row(
        b,
        10,
        rotateLeft(a[1] ^ d1, 1),
        rotateLeft(a[7] ^ d2, 6),
        rotateLeft(a[13] ^ d3, 25),
        rotateLeft(a[19] ^ d4, 8),
        rotateLeft(a[20] ^ d0, 18));
    row(
        b,
        15,
        rotateLeft(a[4] ^ d4, 27),
        rotateLeft(a[5] ^ d0, 36),
        rotateLeft(a[11] ^ d1, 10),
        rotateLeft(a[17] ^ d2, 15),
        rotateLeft(a[23] ^ d3, 56));
    row(
        b,
        20,
        rotateLeft(a[2] ^ d2, 62),
        rotateLeft(a[8] ^ d3, 55),
        rotateLeft(a[14] ^ d4, 39),
        rotateLeft(a[15] ^ d0, 41),
        rotateLeft(a[21] ^ d1, 2));
    b[0] ^= constant;
  }

  private static long column(long[] a, int x) {
    return a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
  }

  private static void row(long[] b, int first, long v, long w, long x, long y, long z) {
    b[first] = v ^ (~w & x);
    b[first + 1] = w ^ (~x & y);
    b[first + 2] = x ^ (~y & z);
    b[first + 3] = y ^ (~z & v);
    b[first + 4] = z ^ (~v & w);
  }

  // Each round takes seven bits from a shift register. Bit j becomes bit 2^j - 1 of its constant.
  private static long[] roundConstants() {
    long[] constants = new long[24];
    int register = 1;
    for (int bit = 0; bit < 7 * constants.length; bit++) {
      constants[bit / 7] |= (long) (register & 1) << ((1 << (bit % 7)) - 1);
      register = (register << 1) ^ ((register >> 7) * 0x171);
    }
    return constants;
  }

  private static long doubled(int word) {
    return Integer.toUnsignedLong(word) * 0x100000001L;
  }
}
