package gpubench.child.task;

import java.util.List;

/**
 * The part of a worker's job that is left to search: the unsigned nonces from {@code first} to
 * {@code last}. The target is in hex, and as long as a hash.
 */
public record NonceRange(String header, String target, long first, long last) {
  /** A nonce whose hash is at most the target. */
  public record Hit(long nonce, String hash) {
    /** The hash and the target are hex of one length, so they compare as text. */
    public boolean meets(String target) {
      return hash.compareTo(target) <= 0;
    }
  }

  /**
   * Every hit from a range's first nonce to {@code last}, in order. {@code hashingNanos} is the
   * hash kernel's time by device events, or 0 for a kernel with a found list.
   */
  public record Page(List<Hit> hits, long last, long hashingNanos) {}

  public NonceRange after(long nonce) {
    return new NonceRange(header, target, nonce + 1, last);
  }
}
