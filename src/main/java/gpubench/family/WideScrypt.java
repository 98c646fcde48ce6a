package gpubench.family;

import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.Salsa20Engine;
import org.bouncycastle.crypto.generators.PKCS5S2ParametersGenerator;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.util.Pack;

/**
 * RFC 7914 for the block sizes at which Bouncy Castle's SCrypt fails. That class splits its table
 * into arrays of 128 KiB and writes two blocks at a time, which overruns them once r exceeds 512.
 */
final class WideScrypt {
  static final int LEAST_R = 513;
  private static final int CHUNK_WORDS = 16;

  private WideScrypt() {}

  static byte[] generate(byte[] password, byte[] salt, int n, int r, int p, int length) {
    int blockBytes = 128 * r;
    byte[] blocks = pbkdf2(password, salt, p * blockBytes);
    for (int at = 0; at < blocks.length; at += blockBytes) {
      int[] block = Pack.littleEndianToInt(blocks, at, blockBytes / Integer.BYTES);
      Pack.intToLittleEndian(roMix(block, n), blocks, at);
    }
    return pbkdf2(password, blocks, length);
  }

  /** Section 5 of the RFC. */
  private static int[] roMix(int[] first, int n) {
    int[][] table = new int[n][];
    int[] block = first;
    for (int i = 0; i < n; i++) {
      table[i] = block;
      block = blockMix(block);
    }
    for (int i = 0; i < n; i++) {
      int[] chosen = table[block[block.length - CHUNK_WORDS] & (n - 1)];
      for (int word = 0; word < block.length; word++) {
        block[word] ^= chosen[word];
      }
      block = blockMix(block);
    }
    return block;
  }

  /** Section 4. The even chunks go to the first half of the result, and the odd to the second. */
  private static int[] blockMix(int[] block) {
    int chunks = block.length / CHUNK_WORDS;
    int[] mixed = new int[block.length];
    int[] input = new int[CHUNK_WORDS];
    int[] last = new int[CHUNK_WORDS];
    System.arraycopy(block, block.length - CHUNK_WORDS, last, 0, CHUNK_WORDS);
    for (int chunk = 0; chunk < chunks; chunk++) {
      for (int word = 0; word < CHUNK_WORDS; word++) {
        input[word] = last[word] ^ block[chunk * CHUNK_WORDS + word];
      }
      Salsa20Engine.salsaCore(8, input, last);
      int place = chunk / 2 + (chunk % 2) * (chunks / 2);
      System.arraycopy(last, 0, mixed, place * CHUNK_WORDS, CHUNK_WORDS);
    }
    return mixed;
  }

  private static byte[] pbkdf2(byte[] password, byte[] salt, int length) {
    PKCS5S2ParametersGenerator generator = new PKCS5S2ParametersGenerator(new SHA256Digest());
    generator.init(password, salt, 1);
    return ((KeyParameter) generator.generateDerivedMacParameters(length * Byte.SIZE)).getKey();
  }
}
