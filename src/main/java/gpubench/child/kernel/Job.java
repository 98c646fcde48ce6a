package gpubench.child.kernel;

import java.math.BigInteger;

/** The consecutive nonces that one launch hashes. Only a found list uses the target. */
public record Job(String header, long firstNonce, int count, BigInteger target) {
  public Job withTarget(BigInteger other) {
    return new Job(header, firstNonce, count, other);
  }

  public boolean covers(long nonce) {
    return Long.compareUnsigned(nonce - firstNonce, count) < 0;
  }

  public int placeOf(long nonce) {
    return (int) (nonce - firstNonce);
  }
}
