package gpubench.warpmix;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Unsigned 32-bit words, held in ints. */
final class Words {
  private Words() {}

  static int[] of(byte[] bytes) {
    int[] words = new int[bytes.length / 4];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words);
    return words;
  }

  static int mulhi(int a, int b) {
    return (int) ((Integer.toUnsignedLong(a) * Integer.toUnsignedLong(b)) >>> 32);
  }
}
