package gpubench.pack;

import gpubench.pack.algorithm.Reference;
import gpubench.system.Sha256;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pack's test vectors: known hashes, against which the gate checks a kernel before it is timed.
 * They are grouped in warps of up to 32 consecutive nonces. An answer is a hash in hex, followed by
 * its mix digest if the algorithm has one.
 *
 * @param header the header that a run hashes unless the user gives another
 * @param mixAt the byte of an answer at which its mix digest starts, or 0 if the file has no mixes
 */
public record Vectors(String header, List<Warp> warps, int mixAt) {
  public Vectors(String header, List<Warp> warps) {
    this(header, warps, 0);
  }

  /** The answers for consecutive nonces that lie within one aligned block of 32. */
  public record Warp(String header, int datasetMib, long nonce, List<String> hashes) {
    /** Returns the first nonce of the whole warp. */
    public long start() {
      return nonce & -Reference.WARP;
    }

    /** Returns where the hashes differ. A mix digest counts only if both sides have one. */
    public IntStream differences(List<String> actual) {
      return IntStream.range(0, hashes.size())
          .filter(i -> !hashes.get(i).startsWith(actual.get(i)))
          .filter(i -> !actual.get(i).startsWith(hashes.get(i)));
    }

    /** Describes the first wrong hash: its nonce, the expected value and the actual one. */
    public Optional<String> firstDifference(List<String> actual) {
      return differences(actual).mapToObj(i -> describe(i, actual.get(i))).findFirst();
    }

    private String describe(int i, String actual) {
      return "nonce " + Text.hex(nonce + i) + ": expected " + hashes.get(i) + ", got " + actual;
    }

    /** Returns the whole warp at another size, without its hashes. */
    public Warp toBeComputedAt(int mib) {
      return new Warp(header, mib, start(), List.of());
    }

    /** Returns the same nonces with the reference's hashes. */
    public Warp computedBy(Reference reference) {
      return computedBy(reference, hashes.isEmpty() ? Reference.WARP : hashes.size());
    }

    private Warp computedBy(Reference reference, int count) {
      return new Warp(
          header, datasetMib, nonce, reference.hashes(header, nonce, count, datasetMib));
    }

    /** Returns the nonces that a launch from {@link #start} needs for these, in whole warps. */
    public int span(int warp) {
      return Math.ceilDiv((int) (nonce - start()) + hashes.size(), warp) * warp;
    }
  }

  /**
   * Returns three warps without their hashes: one of small nonces, the first whose nonces have a
   * bit in their upper half, and the one that contains {@code highNonce}.
   */
  public static Vectors toBeComputed(String header, int datasetMib, long highNonce) {
    int nonceBits = Long.SIZE - Long.numberOfLeadingZeros(highNonce);
    Stream<Long> nonces = Stream.of(4096L, 1L << (nonceBits / 2), highNonce & -Reference.WARP);
    return new Vectors(
        header, nonces.map(nonce -> new Warp(header, datasetMib, nonce, List.of())).toList());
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

  /** Whether the pack stores no hashes, and leaves them to its reference. */
  public boolean lackHashes() {
    return warps.getFirst().hashes().isEmpty();
  }

  public String firstHash() {
    return warps.getFirst().hashes().getFirst();
  }

  public int headerBytes() {
    return header.length() / 2;
  }

  /** Returns the lengths in bytes that occur among the answers. */
  public SortedSet<Integer> answerLengths() {
    SortedSet<Integer> lengths = new TreeSet<>();
    for (Warp warp : warps) {
      warp.hashes().forEach(answer -> lengths.add(answer.length() / 2));
    }
    return lengths;
  }

  /** Names the part of the answers that goes unchecked if only their first bytes are compared. */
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

  public Vectors withoutMixes() {
    List<Warp> plain = new ArrayList<>();
    for (Warp warp : warps) {
      List<String> hashes =
          warp.hashes().stream()
              .map(answer -> mixAt == 0 ? answer : answer.substring(0, 2 * mixAt))
              .toList();
      plain.add(new Warp(warp.header(), warp.datasetMib(), warp.nonce(), hashes));
    }
    return new Vectors(header, plain);
  }

  public List<Warp> at(int datasetMib) {
    return warps.stream().filter(warp -> warp.datasetMib() == datasetMib).toList();
  }

  public Vectors computedBy(Reference reference) {
    return new Vectors(
        header, warps.parallelStream().map(warp -> warp.computedBy(reference)).toList());
  }

  /** Returns these vectors with {@code count} of the reference's hashes in each warp. */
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
