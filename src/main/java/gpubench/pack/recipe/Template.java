package gpubench.pack.recipe;

import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A message whose bytes are fixed or the nonce's, so that a device can write it for each nonce. */
public record Template(Value message, int nonceBits) {
  private static final int FIRST_NONCE_CODE = 256;
  private static final long NUMBERED_BYTES = 0x0807060504030201L;

  /** Returns each byte's value, or 256 + k for the nonce's byte k. */
  public int[] codes(Scope scope) {
    byte[] blank = bytes(scope, 0);
    byte[] marked = bytes(scope, NUMBERED_BYTES);
    return IntStream.range(0, blank.length)
        .map(
            i ->
                blank[i] == marked[i]
                    ? Byte.toUnsignedInt(blank[i])
                    : FIRST_NONCE_CODE + marked[i] - 1)
        .toArray();
  }

  /** Whether the message only copies the nonce's bytes, so that the codes describe it. */
  public boolean onlyCopiesTheNonce(Scope scope) {
    int[] codes = codes(scope);
    return LongStream.of(-1, 0x9e3779b97f4a7c15L)
        .allMatch(
            nonce -> {
              byte[] actual = bytes(scope, nonce);
              return IntStream.range(0, codes.length)
                  .allMatch(
                      i ->
                          actual[i]
                              == (byte)
                                  (codes[i] < FIRST_NONCE_CODE
                                      ? codes[i]
                                      : nonce >>> (Byte.SIZE * (codes[i] - FIRST_NONCE_CODE))));
            });
  }

  private byte[] bytes(Scope scope, long nonce) {
    return message.bytes(scope.with(Variable.NONCE, nonce & (-1L >>> (Long.SIZE - nonceBits))));
  }
}
