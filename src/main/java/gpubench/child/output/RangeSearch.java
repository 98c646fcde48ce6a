package gpubench.child.output;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Page;

/**
 * The worker's search of the beginning of a range of nonces, from when its launches are queued
 * until all their hits have been handed out.
 */
public interface RangeSearch {
  /** A search's list of hits is sized for this many times the hits that are expected. */
  int SAFETY_FACTOR = 4;

  /** A launch of whole warps and groups, and the nonces in it that the range asked for. */
  record Slice(Job job, long first, long last) {
    /** Returns the beginning of the range, in a launch of up to about {@code most} nonces. */
    public static Slice of(HashKernel kernel, NonceRange range, int most) {
      long start = range.first() & -kernel.warp();
      // A user's kernel may not carry into the nonce's upper half, so no launch crosses that edge.
      long last = lower(range.last(), range.first() | 0xffffffffL);
      int count = kernel.wholeGroups((int) Math.min(last - start + 1, most));
      Job job = kernel.jobAround(range.header(), start, 0, count);
      return new Slice(job, range.first(), lower(last, job.firstNonce() + job.count() - 1));
    }

    public int count() {
      return (int) (last - first + 1);
    }

    public boolean contains(long nonce) {
      return Long.compareUnsigned(nonce - first, last - first) <= 0;
    }

    private static long lower(long a, long b) {
      return Long.compareUnsigned(a, b) < 0 ? a : b;
    }
  }

  /** Waits for the device, and returns the next hits. One launch may fill several pages. */
  Page nextPage();

  /** Whether the latest page was the last one. */
  default boolean isExhausted() {
    return true;
  }

  /**
   * Returns the check of the latest page by the CPU reference, which throws at a wrong hash. Call
   * this before the next search starts, and run the check afterwards, while the device is busy.
   *
   * @param withSample whether to check one random nonce of the page as well as its hits
   */
  default Runnable checkOf(Page page, boolean withSample) {
    return () -> {};
  }
}
