package gpubench.child.output.pair;

import gpubench.child.kernel.HashKernel;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.digests.DigestOutput;
import gpubench.child.task.GuardTasks.Disagreement;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Two kernels of the same hash, which are compared range by range. Two kernels that write digests
 * are a {@link DigestPair}. If either has a found list, they are a {@link ListPair}.
 */
public interface KernelPair extends AutoCloseable {
  /**
   * What one range showed.
   *
   * @param hitsAlone the hits that were compared, if the other hashes could not be
   */
  record Outcome(int nonces, @Nullable Long hitsAlone, long differing, List<Disagreement> first) {}

  /** {@code makeRoomFor} is called before each launch, with the kernel that is to run. */
  static KernelPair of(KernelOutput old, KernelOutput changed, Consumer<HashKernel> makeRoomFor) {
    return old instanceof DigestOutput a && changed instanceof DigestOutput b
        ? new DigestPair(a, b, makeRoomFor)
        : new ListPair(old, changed, makeRoomFor);
  }

  /** Returns a power of two of nonces that no range exceeds. A range starts at a multiple of it. */
  long span();

  Outcome compare(String header, long firstNonce);

  @Override
  default void close() {}
}
