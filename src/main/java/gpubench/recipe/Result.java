package gpubench.recipe;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** How a hash kernel reports, in the buffer named {@link #BUFFER}. */
public sealed interface Result {
  String BUFFER = "result";

  /** How many leading bytes of a hash the result depends on. */
  int hashBytes();

  /** The hash of every nonce, {@code stride} bytes apart. */
  record Digest(int hashBytes, int stride, Order order) implements Result {
    /** As hex. */
    public List<String> hashes(byte[] stored) {
      return IntStream.range(0, stored.length / stride)
          .mapToObj(
              i ->
                  HexFormat.of()
                      .formatHex(
                          order.arrange(
                              Arrays.copyOfRange(stored, i * stride, i * stride + hashBytes))))
          .toList();
    }
  }

  /**
   * The nonces whose hashes' leading bytes are at most the target. A 32-bit count lies at {@code
   * countAt} in {@code countBuffer}, and goes on counting when the list is full.
   */
  record Found(
      int hashBytes,
      Expression capacity,
      int firstAt,
      int stride,
      Entry entry,
      String countBuffer,
      int countAt)
      implements Result {
    public BigInteger target(String hash) {
      return new BigInteger(hash.substring(0, 2 * hashBytes), 16);
    }
  }

  /** How a list names a nonce. */
  enum Entry {
    /** By its 32-bit place in the launch. */
    INDEX,
    /** By its low 32 bits. */
    U32,
    U64;

    public int bytes() {
      return this == U64 ? Long.BYTES : Integer.BYTES;
    }

    public long nonce(ByteBuffer list, int at, long firstNonce) {
      return switch (this) {
        case INDEX -> firstNonce + Integer.toUnsignedLong(list.getInt(at));
        case U32 -> firstNonce + Integer.toUnsignedLong(list.getInt(at) - (int) firstNonce);
        case U64 -> list.getLong(at);
      };
    }
  }
}
