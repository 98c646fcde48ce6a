package gpubench.family.fishhash;

import gpubench.family.ethash.LightReference;
import gpubench.system.Words;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.bouncycastle.crypto.digests.Blake3Digest;

/** FishHash on the CPU, written for plainness. */
final class FishHashReference extends LightReference {
  FishHashReference(FishHash algorithm) {
    super(algorithm);
  }

  @Override
  protected int[] hash(int[] headerAndNonce, int pages) {
    ByteBuffer message = ByteBuffer.wrap(Words.bytes(headerAndNonce));
    int nonceAt = message.capacity() - Long.BYTES;
    return hash(
        message.putLong(nonceAt, Long.reverseBytes(message.getLong(nonceAt))).array(), pages);
  }

  int[] hash(byte[] message, int pages) {
    int[] seed = blake3(message, ITEM_WORDS);
    int[] mix = Words.joined(seed, seed);
    for (int step = 0; step < FishHash.STEPS; step++) {
      int[] a = page(mix[0], pages);
      int[] b = page(mix[4], pages);
      int[] c = page(mix[8], pages);
      Arrays.setAll(b, j -> fnv1(mix[j], b[j]));
      Arrays.setAll(c, j -> mix[j] ^ c[j]);
      for (int j = 0; j < mix.length; j += 2) {
        long number = pair(a, j) * pair(b, j) + pair(c, j);
        mix[j] = (int) number;
        mix[j + 1] = (int) (number >>> Integer.SIZE);
      }
    }
    return blake3(Words.bytes(Words.joined(seed, digest(mix))), 8);
  }

  private int[] page(int word, int pages) {
    return items(2 * Integer.remainderUnsigned(word, pages), 2);
  }

  private static long pair(int[] words, int low) {
    return (long) words[low + 1] << Integer.SIZE | Integer.toUnsignedLong(words[low]);
  }

  private static int[] blake3(byte[] message, int words) {
    Blake3Digest digest = new Blake3Digest();
    byte[] hash = new byte[words * Integer.BYTES];
    digest.update(message, 0, message.length);
    digest.doFinal(hash, 0, hash.length);
    return Words.of(hash);
  }
}
