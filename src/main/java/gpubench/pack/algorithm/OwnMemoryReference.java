package gpubench.pack.algorithm;

import gpubench.system.Words;
import gpubench.system.error.BadInputException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/** Computes hashes on every core, but no more at once than Java's heap holds. */
record OwnMemoryReference(OwnMemoryAlgorithm algorithm) implements Reference {
  // This is a low estimate of the bytes that one core fills in a second of Argon2 or scrypt.
  private static final long BYTES_PER_SECOND = 400 << 20;
  private static final Semaphore FREE_MIB = new Semaphore(mostMib(), true);

  /** A quarter of the heap is left for the blocks' headers, and for another pack's cache table. */
  static int mostMib() {
    return (int) Math.min(1 << 20, (Runtime.getRuntime().maxMemory() >> 20) * 3 / 4);
  }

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
