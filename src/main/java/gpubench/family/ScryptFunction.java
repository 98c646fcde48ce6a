package gpubench.family;

import static java.lang.Integer.rotateLeft;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.PKCS5S2ParametersGenerator;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.util.Pack;

/**
 * Computes one scrypt hash on one core, by the sections of RFC 7914. Users choose their parameters
 * by its time, so it must keep up with OpenSSL. Bouncy Castle's SCrypt fails once r exceeds 512.
 */
final class ScryptFunction {
  private static final int CHUNK_WORDS = 16;

  private ScryptFunction() {}

  static byte[] hash(byte[] password, byte[] salt, int n, int r, int p, int length) {
    int blockBytes = 128 * r;
    byte[] blocks = pbkdf2(password, salt, p * blockBytes);
    for (int at = 0; at < blocks.length; at += blockBytes) {
      int[] block = Pack.littleEndianToInt(blocks, at, blockBytes / Integer.BYTES);
      Pack.intToLittleEndian(roMix(block, n), blocks, at);
    }
    return pbkdf2(password, blocks, length);
  }

  /** Section 5 of the RFC. */
  private static int[] roMix(int[] block, int n) {
    long blockBytes = (long) block.length * Integer.BYTES;
    int[] input = new int[block.length];
    // On the heap, collecting the table would take half as long again as the hash.
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment table = arena.allocate(n * blockBytes, Integer.BYTES);
      for (int i = 0; i < n; i++) {
        MemorySegment.copy(block, 0, table, JAVA_INT, i * blockBytes, block.length);
        System.arraycopy(block, 0, input, 0, block.length);
        blockMix(input, block);
      }
      for (int i = 0; i < n; i++) {
        int chosen = block[block.length - CHUNK_WORDS] & (n - 1);
        MemorySegment.copy(table, JAVA_INT, chosen * blockBytes, input, 0, block.length);
        for (int word = 0; word < block.length; word++) {
          input[word] ^= block[word];
        }
        blockMix(input, block);
      }
    }
    return block;
  }

  /** Section 4. The even chunks go to the first half of the result, and the odd to the second. */
  private static void blockMix(int[] block, int[] result) {
    int chunks = block.length / CHUNK_WORDS;
    int[] previous = block;
    int previousAt = block.length - CHUNK_WORDS;
    for (int chunk = 0; chunk < chunks; chunk++) {
      int at = (chunk / 2 + (chunk % 2) * (chunks / 2)) * CHUNK_WORDS;
      for (int word = 0; word < CHUNK_WORDS; word++) {
        result[at + word] = previous[previousAt + word] ^ block[chunk * CHUNK_WORDS + word];
      }
      salsa(result, at);
      previous = result;
      previousAt = at;
    }
  }

  /**
   * Section 3: Salsa20/8 of the chunk that starts at {@code at}, in place. With an array in place
   * of the local variables, a hash takes a fifth longer.
   */
  private static void salsa(int[] words, int at) {
    int x0 = words[at];
    int x1 = words[at + 1];
    int x2 = words[at + 2];
    int x3 = words[at + 3];
    int x4 = words[at + 4];
    int x5 = words[at + 5];
    int x6 = words[at + 6];
    int x7 = words[at + 7];
    int x8 = words[at + 8];
    int x9 = words[at + 9];
    int x10 = words[at + 10];
    int x11 = words[at + 11];
    int x12 = words[at + 12];
    int x13 = words[at + 13];
    int x14 = words[at + 14];
    int x15 = words[at + 15];
    for (int round = 0; round < 8; round += 2) {
      // The columns of the 4 x 4 words.
      x4 ^= rotateLeft(x0 + x12, 7);
      x8 ^= rotateLeft(x4 + x0, 9);
      x12 ^= rotateLeft(x8 + x4, 13);
      x0 ^= rotateLeft(x12 + x8, 18);
      x9 ^= rotateLeft(x5 + x1, 7);
      x13 ^= rotateLeft(x9 + x5, 9);
      x1 ^= rotateLeft(x13 + x9, 13);
      x5 ^= rotateLeft(x1 + x13, 18);
      x14 ^= rotateLeft(x10 + x6, 7);
      x2 ^= rotateLeft(x14 + x10, 9);
      x6 ^= rotateLeft(x2 + x14, 13);
      x10 ^= rotateLeft(x6 + x2, 18);
      x3 ^= rotateLeft(x15 + x11, 7);
      x7 ^= rotateLeft(x3 + x15, 9);
      x11 ^= rotateLeft(x7 + x3, 13);
      x15 ^= rotateLeft(x11 + x7, 18);

      // The rows.
      x1 ^= rotateLeft(x0 + x3, 7);
      x2 ^= rotateLeft(x1 + x0, 9);
      x3 ^= rotateLeft(x2 + x1, 13);
      x0 ^= rotateLeft(x3 + x2, 18);
      x6 ^= rotateLeft(x5 + x4, 7);
      x7 ^= rotateLeft(x6 + x5, 9);
      x4 ^= rotateLeft(x7 + x6, 13);
      x5 ^= rotateLeft(x4 + x7, 18);
      x11 ^= rotateLeft(x10 + x9, 7);
      x8 ^= rotateLeft(x11 + x10, 9);
      x9 ^= rotateLeft(x8 + x11, 13);
      x10 ^= rotateLeft(x9 + x8, 18);
      x12 ^= rotateLeft(x15 + x14, 7);
      x13 ^= rotateLeft(x12 + x15, 9);
      x14 ^= rotateLeft(x13 + x12, 13);
      x15 ^= rotateLeft(x14 + x13, 18);
    }
    words[at] += x0;
    words[at + 1] += x1;
    words[at + 2] += x2;
    words[at + 3] += x3;
    words[at + 4] += x4;
    words[at + 5] += x5;
    words[at + 6] += x6;
    words[at + 7] += x7;
    words[at + 8] += x8;
    words[at + 9] += x9;
    words[at + 10] += x10;
    words[at + 11] += x11;
    words[at + 12] += x12;
    words[at + 13] += x13;
    words[at + 14] += x14;
    words[at + 15] += x15;
  }

  private static byte[] pbkdf2(byte[] password, byte[] salt, int length) {
    PKCS5S2ParametersGenerator generator = new PKCS5S2ParametersGenerator(new SHA256Digest());
    generator.init(password, salt, 1);
    return ((KeyParameter) generator.generateDerivedMacParameters(length * Byte.SIZE)).getKey();
  }
}
