package gpubench.pack.recipe;

import gpubench.pack.recipe.Scope.Variable;
import gpubench.stats.Chance;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a hash kernel lays out its results in the buffer named {@link #BUFFER}. This is only the
 * description. The engine reads and checks the results through {@code KernelOutput}.
 */
public sealed interface ResultLayout {
  String BUFFER = "result";

  /** The buffer of a found list's count, if that does not lie in the list's own buffer. */
  String COUNT_BUFFER = "result_count";

  /** Returns how many leading bytes of a hash the result depends on. */
  int hashBytes();

  /** Whether the kernel gives out its hashes, and does not just compare them with a target. */
  default boolean writesHashes() {
    return true;
  }

  /** Returns the target that is built into the kernel, if it has one. */
  default @Nullable BigInteger fixedTarget() {
    return null;
  }

  /** Whether each launch must be given a target. */
  default boolean needsATarget() {
    return !writesHashes() && fixedTarget() == null;
  }

  /** Whether the kernel can be checked only on hashes that happen to be very low. */
  default boolean showsOnlyLowHashes() {
    return false;
  }

  /** Whether each hit comes with its mix digest. */
  default boolean listsMixes() {
    return false;
  }

  /** Where a kernel puts its digests, if that differs from the packed form that checks read. */
  record Placement(long firstAt, long stride) {}

  /** The hash of every nonce, {@code stride} bytes apart. */
  record Digest(int hashBytes, int stride, Order order, @Nullable Placement placement)
      implements ResultLayout {

    public Digest(int hashBytes, int stride, Order order) {
      this(hashBytes, stride, order, null);
    }

    /** Returns the digests that those bytes hold, as hex. */
    public List<String> hashes(byte[] stored) {
      List<String> hashes = new ArrayList<>();
      for (int at = 0; at + stride <= stored.length; at += stride) {
        byte[] hash = order.arrange(Arrays.copyOfRange(stored, at, at + hashBytes));
        hashes.add(HexFormat.of().formatHex(hash));
      }
      return hashes;
    }
  }

  /**
   * A found list: the nonces whose hashes, in their leading bytes, are at most the target. Its
   * entries start at {@code firstAt}, and its 32-bit count lies at {@code countAt} in {@code
   * countBuffer}. A list whose unused slots hold the word {@code empty} has no count.
   */
  record Found(
      int hashBytes,
      Expression capacity,
      int firstAt,
      int stride,
      NonceFormat entry,
      String countBuffer,
      int countAt,
      @Nullable Integer empty,
      WhenFull whenFull,
      @Nullable BigInteger fixedTarget,
      @Nullable Mix mix)
      implements ResultLayout {
    /** The most entries of a list that are read. */
    public static final int MOST_READ = 1024;

    @Override
    public boolean writesHashes() {
      return false;
    }

    @Override
    public boolean listsMixes() {
      return mix != null;
    }

    @Override
    public boolean showsOnlyLowHashes() {
      return !takesAnyTarget();
    }

    /**
     * Returns the easiest target. It is one short of all ones, which leaves room for a manifest's
     * "target + 1".
     */
    public BigInteger easiestTarget() {
      return BigInteger.ONE.shiftLeft(Byte.SIZE * hashBytes).subtract(BigInteger.TWO);
    }

    /** Returns the target that the hash just meets. */
    public BigInteger target(String hash) {
      return new BigInteger(hash.substring(0, 2 * hashBytes), 16);
    }

    public double shareThatMeets(BigInteger target) {
      return Math.scalb(target.doubleValue() + 1, -Byte.SIZE * hashBytes);
    }

    /** Whether it can be given any target, and counts every hit. */
    public boolean takesAnyTarget() {
      return whenFull == WhenFull.COUNT && fixedTarget == null;
    }

    public long slots(int count) {
      return capacity.size(Scope.of("").with(Variable.COUNT, count));
    }

    /** Returns the number of hits above which a launch of that size shows no difference. */
    public long mostSeen(int count) {
      return whenFull == WhenFull.STOP || empty != null
          ? 1
          : whenFull == WhenFull.WRAP ? Math.min(MOST_READ, slots(count)) : count;
    }

    /** Returns the most hits that a target may aim for in a launch of that size. */
    public double mostHits(int count) {
      double hits = Math.max(1, whenFull == WhenFull.COUNT ? count : mostSeen(count) / 2.0);
      if (whenFull == WhenFull.OVERFLOW && slots(count) < count) {
        hits = (double) slots(count) / 2;
        while (Chance.explains((double) slots(count), 2 * hits)) {
          hits /= 2;
        }
      }
      return hits;
    }
  }

  /**
   * The mix digest in each entry of a found list.
   *
   * @param at its place, in bytes from the entry's nonce
   * @param afterHashBytes the length of the hash that it follows in a known answer
   */
  record Mix(int at, int bytes, Order order, int afterHashBytes) {
    /** Returns the mix of the entry that starts at that place, as hex. */
    public String in(byte[] list, int entryAt) {
      byte[] stored = Arrays.copyOfRange(list, entryAt + at, entryAt + at + bytes);
      return HexFormat.of().formatHex(order.arrange(stored));
    }
  }

  /** What a kernel does with more hits than its list holds. */
  enum WhenFull {
    /** It stays within the list, and goes on counting. */
    COUNT,
    /** It stays within the list, but its count starts again. */
    WRAP,
    /** It writes past the list. */
    OVERFLOW,
    /** It may stop hashing at its first hit. */
    STOP
  }

  /** How a list stores a nonce: as that kind of number, in that byte order, plus the bias. */
  record NonceFormat(Kind kind, Order order, long bias) {

    public enum Kind {
      /** The nonce's 32-bit place in the launch. */
      INDEX,
      /** The nonce's low 32 bits. */
      U32,
      U64
    }

    public int bytes() {
      return kind == Kind.U64 ? Long.BYTES : Integer.BYTES;
    }

    public long nonce(byte[] stored, long firstNonce) {
      long number = new BigInteger(1, order.arrange(stored)).longValue() - bias;
      return switch (kind) {
        case INDEX -> firstNonce + Integer.toUnsignedLong((int) number);
        case U32 -> firstNonce + Integer.toUnsignedLong((int) (number - firstNonce));
        case U64 -> number;
      };
    }
  }
}
