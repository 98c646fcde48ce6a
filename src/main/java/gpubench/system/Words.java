package gpubench.system;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Unsigned 32-bit words, held in ints, and their bytes in little-endian order. */
public final class Words {
  private Words() {}

  public static int[] of(byte[] bytes) {
    int[] words = new int[bytes.length / Integer.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words);
    return words;
  }

  public static int[] ofHex(String hex) {
    return of(HexFormat.of().parseHex(hex));
  }

  public static byte[] bytes(int... words) {
    ByteBuffer bytes =
        ByteBuffer.allocate(words.length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asIntBuffer().put(words);
    return bytes.array();
  }

  public static String hex(int... words) {
    return HexFormat.of().formatHex(bytes(words));
  }

  public static int[] joined(int[]... parts) {
    return Stream.of(parts).flatMapToInt(IntStream::of).toArray();
  }

  public static int mulhi(int a, int b) {
    return (int) ((Integer.toUnsignedLong(a) * Integer.toUnsignedLong(b)) >>> 32);
  }

  /** MurmurHash3's finalizer. */
  public static int scramble(int word) {
    int h = (word ^ (word >>> 16)) * 0x85ebca6b;
    h = (h ^ (h >>> 13)) * 0xc2b2ae35;
    return h ^ (h >>> 16);
  }
}
