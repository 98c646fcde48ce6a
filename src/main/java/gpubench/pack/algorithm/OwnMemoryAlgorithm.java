package gpubench.pack.algorithm;

import gpubench.pack.recipe.MemoryKind;
import gpubench.system.Words;
import gpubench.system.error.BadInputException;
import gpubench.system.error.Heap;
import gpubench.text.Text;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/**
 * A hash that fills its own memory, such as Argon2. It has no dataset, so its size is the memory of
 * one hash (see {@link MemoryKind#PER_HASH}). The size 0 stands for the memory that its parameters
 * give, which need not be whole MiB.
 */
public interface OwnMemoryAlgorithm extends BuiltInAlgorithm {
  /** The most times that a hash may go through its memory, since each takes launches of its own. */
  int MOST_PASSES = 1 << 16;

  /** Returns the memory of one hash, as its parameters set it. */
  long ownBytes();

  /** Returns how many times one hash fills that memory. */
  int passes();

  /** Names the parameters that set that memory. */
  String sizeParameters();

  /** Names the parameter that --dataset-mib overrides. */
  default String sizeParameter() {
    return sizeParameters();
  }

  /** Says how to make one hash fit that memory, such as "lower n to at most 1024". */
  String howToFit(long bytes);

  /** Fails unless the CPU reference has room for one hash of that size. */
  default void requireRoom(int mib) {
    long bytes = datasetBytes(mib);
    long room = (long) maxDatasetMib() << 20;
    if (bytes > room) {
      String why = "the CPU reference may use only three quarters of the heap";
      String what = "one hash takes " + Text.bytes(bytes) + ", but " + why;
      String smaller = "choose a size of at most " + sizeNear(maxDatasetMib()) + " MiB";
      long neededMib = Math.ceilDiv(bytes, 1 << 20) * 4 / 3 + 1;
      throw Heap.ofThisProcess()
          .tooSmall(what, neededMib, bytes == ownBytes() ? howToFit(room) : smaller);
    }
  }

  /** Computes one hash in that much memory. The nonce is the password, and the header the salt. */
  byte[] hash(byte[] password, byte[] salt, long bytes);

  @Override
  default int datasetMib() {
    long mib = ownBytes() >> 20;
    return ownBytes() % (1 << 20) == 0 && mib <= Integer.MAX_VALUE ? (int) mib : 0;
  }

  @Override
  default int maxDatasetMib() {
    return CpuReference.MOST_MIB;
  }

  @Override
  default long datasetBytes(int mib) {
    return mib == 0 ? ownBytes() : (long) mib << 20;
  }

  @Override
  default Reads reads() {
    return reads(0, Map.of());
  }

  @Override
  Reads reads(int mib, Map<String, Integer> macros);

  @Override
  default Reference newReference() {
    return new CpuReference(this);
  }

  /** Each warp takes the reference about a second at most, but has at least one hash. */
  @Override
  default int vectorsPerWarp() {
    return Integer.highestOneBit(Math.min(Reference.WARP, newReference().hashesPerSecond(0)));
  }

  /** Computes hashes on every core, but no more at once than Java's heap holds. */
  record CpuReference(OwnMemoryAlgorithm algorithm) implements Reference {
    // This is a low estimate of the bytes that one core fills in a second of Argon2 or scrypt.
    private static final long BYTES_PER_SECOND = 400 << 20;
    // A quarter of the heap is left for the blocks' headers, and for another pack's cache table.
    private static final int MOST_MIB =
        (int) Math.min(1 << 20, (Runtime.getRuntime().maxMemory() >> 20) * 3 / 4);
    private static final Semaphore FREE_MIB = new Semaphore(MOST_MIB, true);

    @Override
    public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
      Optional<String> objection =
          datasetMib == 0 ? Optional.empty() : algorithm.objectionTo(datasetMib);
      if (objection.isPresent()) {
        throw new BadInputException(objection.get() + ". Choose another size.");
      }
      algorithm.requireRoom(datasetMib);
      long bytes = algorithm.datasetBytes(datasetMib);
      return IntStream.range(0, count)
          .parallel()
          .mapToObj(i -> hash(header, firstNonce + i, bytes))
          .toList();
    }

    @Override
    public int hashesPerSecond(int datasetMib) {
      long bytesFilled = algorithm.datasetBytes(datasetMib) * algorithm.passes();
      return (int) Math.max(1, BYTES_PER_SECOND / bytesFilled);
    }

    private String hash(String header, long nonce, long bytes) {
      int mib = (int) (bytes >> 20);
      FREE_MIB.acquireUninterruptibly(mib);
      try {
        byte[] password = Words.bytes((int) nonce, (int) (nonce >>> 32));
        return HexFormat.of()
            .formatHex(algorithm.hash(password, HexFormat.of().parseHex(header), bytes));
      } finally {
        FREE_MIB.release(mib);
      }
    }
  }
}
