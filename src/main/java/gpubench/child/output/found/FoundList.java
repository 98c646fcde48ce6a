package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.ResultLayout;
import gpubench.stats.Chance;
import gpubench.system.Words;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Launches a kernel that reports only hits, reads its list, and infers hashes from it.
 *
 * <p>Such a kernel never shows a hash, so each hash is checked with two launches. With the target
 * set to the expected hash, the nonce must be found. With the target one lower, it must not.
 */
record FoundList(HashKernel kernel, ResultLayout.Found layout, int sizeMib) {
  private static final double LARGEST_SHARE = 0.25;
  private static final double RARE_HITS = 0.25;
  private static final int MOST_TIES = 3;
  private static final int MOST_TRIES = 4096;
  private static final int NONCES_PER_EXTRA_TIE = 1 << 27;

  /**
   * What one launch reported.
   *
   * @param count the kernel's own count of hits, or the number listed if it keeps no count
   * @param complete whether the list is sure to hold every hit
   * @param mixes the mix digest beside each listed nonce, if the entries have one
   */
  record Hits(long count, List<Long> nonces, boolean complete, Map<Long, String> mixes) {
    boolean has(long nonce) {
      return nonces.contains(nonce);
    }
  }

  Hits run(Job job) {
    kernel.launch(sizeMib, job).awaitNanos();
    return read(job, counter(), layout.countAt(), list(), layout.firstAt());
  }

  /** Runs the job with a target that is {@code change} higher. */
  Hits runWithTargetMoved(Job job, int change) {
    return run(job.withTarget(job.target().add(BigInteger.valueOf(change))));
  }

  /** Returns the target that about that share of uniformly distributed hashes meets. */
  BigInteger targetFor(double share) {
    return BigDecimal.valueOf(Math.scalb(share, Byte.SIZE * layout.hashBytes())).toBigInteger();
  }

  /** Returns the target for that many hits in a launch, or as near to it as the list allows. */
  BigInteger targetForHits(double hits, int count) {
    double share = Math.min(LARGEST_SHARE, Math.min(hits, layout.mostHits(count)) / count);
    return Objects.requireNonNullElse(layout.fixedTarget(), targetFor(share));
  }

  /**
   * Returns a target at which about one launch of {@code count} nonces in five has a hit. A hit is
   * then found within a few launches, and the list is seldom too full to hold it.
   */
  BigInteger targetForRareHits(int count) {
    return targetForHits(RARE_HITS, count);
  }

  /** Whether the job's target is too hard to make the kernel write past the end of its list. */
  boolean isSafe(Job job) {
    return layout.whenFull() != ResultLayout.WhenFull.OVERFLOW
        || job.target().compareTo(targetFor(layout.mostHits(job.count()) / job.count())) <= 0;
  }

  /** Returns how many hits the job has on average. */
  double expectedHits(Job job) {
    return job.count() * layout.shareThatMeets(job.target());
  }

  /** Returns the chance that the job's other hits leave room in the list for one more. */
  double chanceOfRoom(Job job) {
    double hits = expectedHits(job);
    long shown = Math.min(capacity(job.count()), layout.mostSeen(job.count()));
    // Raising a count's cap by one raises its mean by the chance of reaching the new cap.
    return Math.max(0, 1 - (Chance.meanUpTo(shown, hits) - Chance.meanUpTo(shown - 1, hits)));
  }

  /** Whether the nonce's entry would look like an unused slot. */
  boolean hides(Job job, long nonce) {
    Integer empty = layout.empty();
    if (empty == null) {
      return false;
    }
    byte[] unusedSlot = Arrays.copyOf(Words.bytes(empty, empty), layout.entry().bytes());
    return nonce == layout.entry().nonce(unusedSlot, job.firstNonce());
  }

  /** Returns how many entries are read after a launch of that many nonces. */
  int capacity(int count) {
    return (int) Math.min(ResultLayout.Found.MOST_READ, layout.slots(count));
  }

  /** Returns the bytes that {@link #copyTo} needs for a launch of that many nonces. */
  int copyBytes(int count) {
    return Integer.BYTES + listBytes(capacity(count));
  }

  /** Queues a copy of the latest launch's count and list. */
  void copyTo(Device.Buffer kept, long offset, Job job) {
    counter().copyTo(layout.countAt(), kept, offset, Integer.BYTES);
    list().copyTo(layout.firstAt(), kept, offset + Integer.BYTES, listBytes(capacity(job.count())));
  }

  Hits readCopy(Device.Buffer kept, long offset, Job job) {
    return read(job, kept, offset, kept, offset + Integer.BYTES);
  }

  /** Checks the lowest hash of a known warp, in a job that contains the warp. */
  Optional<String> checkLowestHash(Job around, Vectors.Warp known) {
    String lowest = Collections.min(known.hashes());
    Job job = around.withTarget(layout.target(lowest));
    long nonce = known.nonce() + known.hashes().indexOf(lowest);
    Hits hits = run(job);
    return checkHash(job, hits, nonce).or(() -> findWrongMix(hits, nonce, lowest));
  }

  /**
   * Compares a listed nonce's mix digest with the one that ends its known answer, if both exist.
   */
  Optional<String> findWrongMix(Hits hits, long nonce, String answer) {
    String listed = hits.mixes().get(nonce);
    ResultLayout.Mix mix = layout.mix();
    if (listed == null
        || mix == null
        || answer.length() <= 2 * mix.afterHashBytes()
        || answer.endsWith(listed)) {
      return Optional.empty();
    }
    String expected = answer.substring(2 * mix.afterHashBytes());
    return Optional.of(
        "nonce " + Text.hex(nonce) + ": expected the mix " + expected + ", got " + listed);
  }

  /**
   * Checks that the nonce's hash equals the job's target. It takes the job's hits, and runs the job
   * again with the target one lower. A list that overflows may have lost the nonce, and then the
   * two counts must differ by it.
   */
  Optional<String> checkHash(Job job, Hits hits, long nonce) {
    Optional<String> stray = findStrayNonce(job, hits);
    if (stray.isPresent()) {
      return stray;
    }
    if (hits.complete() && !hits.has(nonce)) {
      return Optional.of(describeMissing(job, nonce));
    }
    Hits below =
        job.target().signum() == 0
            ? new Hits(0, List.of(), true, Map.of())
            : runWithTargetMoved(job, -1);
    if (below.has(nonce)) {
      return Optional.of(
          expected(nonce, job.target()) + ", but it is listed even with a target below that");
    }
    long lost = hits.count() - below.count();
    if ((hits.has(nonce) && below.complete()) || (lost >= 1 && lost <= 1 + mostTies(job))) {
      return Optional.empty();
    }
    double usual = expectedHits(job);
    if (hits.count() > job.count()
        || (hits.count() > usual && !Chance.explains((double) hits.count(), usual))) {
      return Optional.of(
          String.format(
              "the kernel finds too many nonces: it counts %s in a launch of %s, where about %s"
                  + " meet the target. Check the target's order, found.target_bits, and where the"
                  + " count lies",
              hits.count(), job.count(), Text.figure(usual, 0)));
    }
    return Optional.of(
        String.format(
            "%s, but the full list does not show the nonce, and neither does its count, which is %s"
                + " with that hash as the target and %s with the target one lower",
            expected(nonce, job.target()), hits.count(), below.count()));
  }

  /** Describes a nonce that is not found at its own hash, after testing for the usual cause. */
  String describeMissing(Job job, long nonce) {
    boolean comparesStrictly =
        job.target().compareTo(layout.easiestTarget()) < 0 && runWithTargetMoved(job, 1).has(nonce);
    return expected(nonce, job.target())
        + ", but it is not found with that as the target"
        + (comparesStrictly ? "; the kernel compares with <, so give it target + 1" : "");
  }

  /** Describes the first listed nonce whose true hash does not meet the target. */
  Optional<String> findFalseHit(BigInteger target, List<Long> nonces, List<String> hashes) {
    for (int i = 0; i < nonces.size(); i++) {
      if (layout.target(hashes.get(i)).compareTo(target) > 0) {
        String listed = "nonce " + Text.hex(nonces.get(i)) + " is listed, but its hash ";
        return Optional.of(listed + hashes.get(i) + " does not meet the target");
      }
    }
    return Optional.empty();
  }

  /** Describes the first listed nonce that is outside the job or is listed twice. */
  static Optional<String> findStrayNonce(Job job, Hits hits) {
    Set<Long> seen = new HashSet<>();
    for (long nonce : hits.nonces()) {
      if (!job.covers(nonce) || !seen.add(nonce)) {
        String fault = job.covers(nonce) ? " twice" : ", which is not in the launch";
        return Optional.of("the list has nonce " + Text.hex(nonce) + fault);
      }
    }
    return Optional.empty();
  }

  /** Finds the leading bits of a hash, as hex, by bisecting the target. */
  String hashOf(String header, long nonce) {
    String orTheReference = kernel.pack().algorithm().isPresent() ? ", or --on reference" : "";
    if (layout.fixedTarget() != null) {
      throw new BadInputException(
          "the target of pack %s is fixed, so its hashes cannot be searched for. Use 'gate'%s.",
          kernel.pack().name(), orTheReference);
    }
    Job job = kernel.smallestJobAround(header, nonce);
    BigInteger hash = fromTheList(job, nonce);
    if (hash == null && layout.takesAnyTarget()) {
      hash = fromTheCounts(job, nonce);
    }
    if (hash == null) {
      throw new BadInputException(
          "the list of pack %s cannot show the hash of nonce %s, since too many others of its"
              + " launch are lower. Try another nonce%s.",
          kernel.pack().name(), Text.hex(nonce), orTheReference);
    }
    return hex(hash);
  }

  /** Finds the lowest target at which the nonce is listed. */
  private @Nullable BigInteger fromTheList(Job job, long nonce) {
    // A list that may have lost the nonce counts as having it, which leads on to lower targets.
    Predicate<BigInteger> mayBeAHit =
        target -> {
          Hits hits = isSafe(job.withTarget(target)) ? run(job.withTarget(target)) : null;
          return hits == null || !hits.complete() || hits.has(nonce);
        };
    Job found = job.withTarget(least(BigInteger.ZERO, layout.easiestTarget(), mayBeAHit));
    return isSafe(found) && run(found).has(nonce) ? found.target() : null;
  }

  /**
   * Finds the hash when the list overflows. Two launches that start one nonce apart differ in this
   * nonce and one other, so their counts differ at exactly the targets between those two hashes.
   */
  private @Nullable BigInteger fromTheCounts(Job aligned, long nonce) {
    String header = aligned.header();
    int size = aligned.count();
    boolean upwards = Long.compareUnsigned(nonce, size) < 0;
    long first = upwards ? nonce : nonce - size + 1;
    ToLongFunction<BigInteger> lead =
        target ->
            run(new Job(header, first, size, target)).count()
                - run(new Job(header, upwards ? first + 1 : first - 1, size, target)).count();
    for (int tried = 1; tried < MOST_TRIES; tried++) {
      // The reversed bits of 1, 2, 3 and so on are a half, a quarter, three quarters and so on.
      double share =
          Math.scalb((double) Integer.toUnsignedLong(Integer.reverse(tried)), -Integer.SIZE);
      BigInteger between = targetFor(share);
      long ahead = lead.applyAsLong(between);
      if (ahead != 0) {
        BigInteger easiest = layout.easiestTarget();
        BigInteger hash =
            ahead > 0
                ? least(BigInteger.ZERO, between, target -> lead.applyAsLong(target) > 0)
                : least(between, easiest, target -> lead.applyAsLong(target) == 0);
        // A kernel that needs whole warps hashes differently in a launch that is not aligned. So
        // the aligned launch must have this hash too.
        Job job = aligned.withTarget(hash);
        boolean confirmed =
            hash.signum() > 0 && run(job).count() > runWithTargetMoved(job, -1).count();
        return confirmed ? hash : null;
      }
    }
    return null;
  }

  /** Returns the least number of the range that passes, or else the range's last number. */
  private static BigInteger least(BigInteger from, BigInteger to, Predicate<BigInteger> passes) {
    BigInteger low = from;
    BigInteger high = to;
    while (low.compareTo(high) < 0) {
      BigInteger middle = low.add(high).shiftRight(1);
      if (passes.test(middle)) {
        high = middle;
      } else {
        low = middle.add(BigInteger.ONE);
      }
    }
    return low;
  }

  /** With a short target, this many other nonces of a large batch may have the very same hash. */
  int mostTies(Job job) {
    return layout.hashBytes() < Long.BYTES ? MOST_TIES + job.count() / NONCES_PER_EXTRA_TIE : 0;
  }

  String expected(long nonce, BigInteger hash) {
    return "nonce " + Text.hex(nonce) + ": expected " + hex(hash);
  }

  String hex(BigInteger hash) {
    return String.format("%0" + 2 * layout.hashBytes() + "x", hash);
  }

  private Hits read(
      Job job, Device.Buffer counter, long countAt, Device.Buffer list, long firstAt) {
    long count = layout.empty() != null ? 0 : Integer.toUnsignedLong(counter.read(countAt, 1)[0]);
    int slots = capacity(job.count());
    // If the count may be too low or is not kept, then every slot that has changed holds a hit.
    boolean scanned = layout.whenFull() == ResultLayout.WhenFull.WRAP || layout.empty() != null;
    int read = scanned ? slots : (int) Math.min(count, slots);
    byte[] entries =
        read == 0 ? new byte[0] : Words.bytes(list.read(firstAt, listBytes(read) / Integer.BYTES));
    int unused = Objects.requireNonNullElse(layout.empty(), 0);
    List<Long> nonces = new ArrayList<>();
    Map<Long, String> mixes = new HashMap<>();
    for (int slot = 0; slot < read; slot++) {
      int at = slot * layout.stride();
      byte[] entry = Arrays.copyOfRange(entries, at, at + layout.entry().bytes());
      if (slot < count || IntStream.of(Words.of(entry)).anyMatch(word -> word != unused)) {
        nonces.add(layout.entry().nonce(entry, job.firstNonce()));
        if (layout.mix() != null) {
          mixes.put(nonces.getLast(), layout.mix().in(entries, at));
        }
      }
    }
    long hits = Math.max(count, nonces.size());
    boolean counted =
        layout.whenFull() == ResultLayout.WhenFull.COUNT
            || layout.whenFull() == ResultLayout.WhenFull.OVERFLOW;
    boolean complete = hits == nonces.size() && (counted || hits < layout.mostSeen(job.count()));
    return new Hits(hits, nonces, complete, mixes);
  }

  private int listBytes(int entries) {
    ResultLayout.Mix mix = layout.mix();
    return (entries - 1) * layout.stride()
        + (mix == null ? layout.entry().bytes() : mix.at() + mix.bytes());
  }

  private Device.Buffer counter() {
    return kernel.buffer(layout.countBuffer());
  }

  Device.Buffer list() {
    return kernel.buffer(ResultLayout.BUFFER);
  }
}
