package gpubench.child.output;

import gpubench.child.kernel.HashKernel;
import gpubench.child.output.digests.DigestOutput;
import gpubench.child.output.digests.DigestPair;
import gpubench.child.output.found.ListPair;
import gpubench.child.task.GuardTasks.Disagreement;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Two kernels of the same hash, which are compared range by range. Two kernels that write digests
 * are a {@link DigestPair}. If either has a found list, they are a {@link ListPair}.
 */
public interface KernelPair extends AutoCloseable {
  /**
   * What one range showed.
   *
   * @param comparedHits how many hits were compared, or null if the comparison covered every hash
   */
  record RangeResult(
      int nonces, @Nullable Long comparedHits, long differing, List<Disagreement> first) {}

  /** {@code makeRoomFor} is called before each launch, with the kernel that is to run. */
  static KernelPair of(KernelOutput old, KernelOutput changed, Consumer<HashKernel> makeRoomFor) {
    return old instanceof DigestOutput a && changed instanceof DigestOutput b
        ? new DigestPair(a, b, makeRoomFor)
        : new ListPair(old, changed, makeRoomFor);
  }

  /**
   * Draws a range's first nonce. Over many ranges, every nonce is about as likely to be compared.
   */
  record FirstNonces(RandomGenerator random, long lastNonce) {
    /**
     * Returns a multiple of {@code alignment}, which is a power of two. The low 32 bits do not wrap
     * round within {@code length} nonces of it, since many kernels count in those bits alone.
     */
    public long draw(int alignment, long length) {
      long low = random.nextLong((1L << Integer.SIZE) - length) & -alignment;
      return (random.nextLong() << Integer.SIZE | low) & lastNonce;
    }
  }

  RangeResult compare(String header, FirstNonces firstNonces);

  @Override
  default void close() {}
}
