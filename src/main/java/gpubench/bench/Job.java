package gpubench.bench;

import java.math.BigInteger;

/** What one launch hashes. Only a kernel with a found list has a use for the target. */
record Job(String header, long firstNonce, int count, BigInteger target) {
  Job withTarget(BigInteger other) {
    return new Job(header, firstNonce, count, other);
  }

  boolean covers(long nonce) {
    return Long.compareUnsigned(nonce - firstNonce, count) < 0;
  }

  int placeOf(long nonce) {
    return (int) (nonce - firstNonce);
  }
}
