package gpubench.worker;

import gpubench.pack.Pack;
import gpubench.pack.Variant;
import java.util.List;

/** The device's side of {@code serve}. Packs that are ready go by their digests. */
public interface Worker {
  /**
   * The nonces from {@code first} to {@code last}, which are unsigned. The target is hex, as long
   * as a hash.
   */
  record Range(String header, String target, long first, long last) {
    public Range after(long nonce) {
      return new Range(header, target, nonce + 1, last);
    }
  }

  /** A nonce whose hash is at most the target. */
  record Hit(long nonce, String hash) {}

  /**
   * Every hit from a range's first nonce to {@code last}, in order, and the hash kernel's time for
   * it by device events, which a found list leaves at 0.
   */
  record Page(List<Hit> hits, long last, long hashingNanos) {}

  /** Takes over a pack whose honest kernel has passed the bench's gate. */
  void adopt(Pack pack);

  /** Starts to compile and gate a pack, and returns at once. One pack is prepared at a time. */
  void startPreparing(Pack pack, Variant variant);

  /** Whether that pack is ready now. Throws what it failed with. */
  boolean isPrepared();

  /** Frees a pack. Not while another is being prepared. */
  void drop(String sha256);

  /**
   * Covers the start of the range, and leaves the device at work on the rest, which the next call
   * must ask for.
   */
  Page scan(String sha256, Range range);
}
