package gpubench.pack;

import gpubench.pack.recipe.Reference;
import gpubench.system.Sha256;
import gpubench.text.Text;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The known answers. {@code header} is the one that a run hashes where it has the choice. {@code
 * mixAt} is the byte of an answer at which its mix digest starts, or 0 if the file gives no mixes.
 */
public record Vectors(String header, List<Warp> warps, int mixAt) {
  public Vectors(String header, List<Warp> warps) {
    this(header, warps, 0);
  }

  /** Hashes of neighbouring nonces within one warp, each followed by any mix digest. */
  public record Warp(String header, int datasetMib, long nonce, List<String> hashes) {
    /** Returns the first nonce of the whole warp. */
    public long start() {
      return nonce & -Reference.WARP;
    }

    /** Returns which of its hashes differ. A mix digest counts only if both sides have one. */
    public IntStream differences(List<String> actual) {
      return IntStream.range(0, hashes.size())
          .filter(
              i ->
                  !hashes.get(i).startsWith(actual.get(i))
                      && !actual.get(i).startsWith(hashes.get(i)));
    }

    /** Names the first nonce whose hash is not this warp's, with both hashes. */
    public Optional<String> firstDifference(List<String> actual) {
      return differences(actual)
          .mapToObj(
              i ->
                  String.format(
                      "nonce %s: expected %s, got %s",
                      Text.hex(nonce + i), hashes.get(i), actual.get(i)))
          .findFirst();
    }

    /** Returns the whole warp at another size, without its hashes. */
    public Warp toBeComputedAt(int mib) {
      return new Warp(header, mib, start(), List.of());
    }

    /** The same nonces with the reference's hashes. */
    public Warp computedBy(Reference reference) {
      return computedBy(reference, hashes.isEmpty() ? Reference.WARP : hashes.size());
    }

    private Warp computedBy(Reference reference, int count) {
      return new Warp(
          header, datasetMib, nonce, reference.hashes(header, nonce, count, datasetMib));
    }

    /** Returns the nonces from its start to its end, in whole warps of that size. */
    public int span(int warp) {
      return Math.ceilDiv((int) (nonce - start()) + hashes.size(), warp) * warp;
    }
  }

  /**
   * Three warps without their hashes: a plain one, the first past the carry into the upper half,
   * and the one with {@code highNonce}.
   */
  public static Vectors toBeComputed(String header, int datasetMib, long highNonce) {
    return new Vectors(
        header,
        Stream.of(
                4096L,
                1L << ((Long.SIZE - Long.numberOfLeadingZeros(highNonce)) / 2),
                highNonce & -Reference.WARP)
            .map(nonce -> new Warp(header, datasetMib, nonce, List.of()))
            .toList());
  }

  /** Returns the header of a custom pack that names none. */
  public static String usualHeader(int bytes) {
    return headerFrom("custom vectors", bytes);
  }

  /** Returns the text's SHA-256, repeated to that length. */
  static String headerFrom(String text, int bytes) {
    return HexFormat.of().formatHex(Sha256.of(text)).repeat(bytes).substring(0, 2 * bytes);
  }

  public static long lastNonce(int nonceBits) {
    return -1L >>> (Long.SIZE - nonceBits);
  }

  public boolean lackHashes() {
    return warps.getFirst().hashes().isEmpty();
  }

  public String firstHash() {
    return warps.getFirst().hashes().getFirst();
  }

  public int headerBytes() {
    return header.length() / 2;
  }

  /** Returns the lengths in bytes of its answers, each with any mix digest. */
  public SortedSet<Integer> answerLengths() {
    SortedSet<Integer> lengths = new TreeSet<>();
    for (Warp warp : warps) {
      warp.hashes().forEach(answer -> lengths.add(answer.length() / 2));
    }
    return lengths;
  }

  /**
   * Names what a comparison of only so many leading bytes leaves out of the answers, if anything.
   */
  public Optional<String> partBeyond(int comparedBytes) {
    SortedSet<Integer> lengths = answerLengths();
    if (lengths.isEmpty() || lengths.last() <= comparedBytes) {
      return Optional.empty();
    }
    String restOfHashes = "hash bits after the first " + Byte.SIZE * comparedBytes;
    if (mixAt == 0) {
      return Optional.of(restOfHashes);
    }
    return Optional.of(comparedBytes < mixAt ? restOfHashes + ", and mix digests" : "mix digests");
  }

  public List<Warp> at(int datasetMib) {
    return warps.stream().filter(warp -> warp.datasetMib() == datasetMib).toList();
  }

  public Vectors computedBy(Reference reference) {
    return new Vectors(
        header, warps.parallelStream().map(warp -> warp.computedBy(reference)).toList());
  }

  /** Gives each warp that many hashes. */
  public Vectors computedBy(Reference reference, int count) {
    return new Vectors(
        header, warps.parallelStream().map(warp -> warp.computedBy(reference, count)).toList());
  }

  /** Says where the CPU reference first disagrees with these vectors. */
  public Optional<String> firstDifference(Reference reference) {
    return warps.parallelStream()
        .flatMap(warp -> warp.firstDifference(warp.computedBy(reference).hashes()).stream())
        .findFirst();
  }
}
