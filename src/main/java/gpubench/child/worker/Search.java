package gpubench.child.worker;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.task.NonceRange;
import java.util.Optional;

/** A stretch of a worker's job, from when it is queued until all its hits have been given out. */
interface Search {
  /** Waits for the device. A launch with very many hits takes several pages. */
  NonceRange.Page nextPage();

  boolean isExhausted();

  /** A hash from the device for the CPU reference to recompute. Ask before the next launch. */
  Optional<NonceRange.Hit> sample(NonceRange.Page page);

  /** A launch of whole warps and groups, and the part of it that the range asked for. */
  record Slice(Job job, long first, long last) {
    /** The start of the range, in a launch of up to about {@code most} nonces. */
    static Slice of(HashKernel kernel, NonceRange range, int most) {
      long start = range.first() & -kernel.warp();
      // A user's kernel may not carry into the nonce's upper half.
      long last = lower(range.last(), range.first() | 0xffffffffL);
      Job job =
          kernel.jobAround(
              range.header(), start, 0, kernel.wholeGroups((int) Math.min(last - start + 1, most)));
      return new Slice(job, range.first(), lower(last, job.firstNonce() + job.count() - 1));
    }

    int count() {
      return (int) (last - first + 1);
    }

    boolean wants(long nonce) {
      return Long.compareUnsigned(nonce - first, last - first) <= 0;
    }

    private static long lower(long a, long b) {
      return Long.compareUnsigned(a, b) < 0 ? a : b;
    }
  }

  /** Both are hex of the same length, so they compare as text. */
  static boolean meets(String hash, String target) {
    return hash.compareTo(target) <= 0;
  }
}
