package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.pack.recipe.ResultLayout;
import gpubench.stats.Chance;
import gpubench.system.Progress;
import gpubench.system.Words;
import gpubench.text.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads a kernel's list of the nonces that meet a target, and infers their hashes from it. */
public record FoundList(HashKernel kernel, ResultLayout.Found layout, int datasetMib) {
  private static final double LARGEST_SHARE = 0.25;
  private static final double SOME_NONCES = 1.0 / 8;
  private static final double RARE_HITS = 0.25;
  private static final int MOST_TIES = 3;
  private static final int NONCES_PER_EXTRA_TIE = 1 << 27;

  /**
   * {@code count} is the kernel's own, where it keeps one. The list is {@code complete} if it can
   * have lost no hit.
   */
  public record Hits(long count, List<Long> nonces, boolean complete) {}

  public Hits run(Job job) {
    kernel.loaded.openDevice().progress().working(Progress.Activity.of("checking the found list"));
    kernel.launch(datasetMib, job).awaitNanos();
    return read(job, counter(), layout.countAt(), list(), layout.firstAt());
  }

  /** Returns the target that about that share of evenly spread hashes meets. */
  public BigInteger targetFor(double share) {
    return BigDecimal.valueOf(Math.scalb(share, Byte.SIZE * layout.hashBytes())).toBigInteger();
  }

  /** Returns the target for that many hits in a launch, or as near to it as the list allows. */
  public BigInteger targetForHits(double hits, int count) {
    return Objects.requireNonNullElseGet(
        layout.fixedTarget(),
        () -> targetFor(Math.min(LARGEST_SHARE, Math.min(hits, layout.mostHits(count)) / count)));
  }

  /**
   * Returns the target that about one launch in five meets. Such a hit is quick to find, and other
   * hits seldom crowd it out of the list.
   */
  public BigInteger targetForRareHits(int count) {
    return targetForHits(RARE_HITS, count);
  }

  /** Whether the job cannot make the kernel write past its list. */
  public boolean isSafe(Job job) {
    return layout.whenFull() != ResultLayout.WhenFull.OVERFLOW
        || job.target().compareTo(targetFor(layout.mostHits(job.count()) / job.count())) <= 0;
  }

  /** Returns the chance that the job's other hits leave room in the list for one more. */
  public double chanceOfRoom(Job job) {
    double hits = job.count() * layout.shareThatMeets(job.target());
    long shown = Math.min(capacity(job.count()), layout.mostSeen(job.count()));
    // Raising a count's cap by one raises its mean by the chance of reaching the new cap.
    return Math.max(0, 1 - (Chance.meanUpTo(shown, hits) - Chance.meanUpTo(shown - 1, hits)));
  }

  /** Whether the nonce's entry would look like an unused slot. */
  public boolean hides(Job job, long nonce) {
    Integer empty = layout.empty();
    return empty != null
        && nonce
            == layout
                .entry()
                .nonce(
                    Arrays.copyOf(Words.bytes(empty, empty), layout.entry().bytes()),
                    job.firstNonce());
  }

  /** The bytes that {@link #copyTo} takes for a job of that size. */
  public int copyBytes(int count) {
    return Integer.BYTES + listBytes(capacity(count));
  }

  /** Queues a copy of the last launch's count and list. */
  public void copyTo(Device.Buffer kept, long offset, Job job) {
    counter().copyTo(layout.countAt(), kept, offset, Integer.BYTES);
    list().copyTo(layout.firstAt(), kept, offset + Integer.BYTES, listBytes(capacity(job.count())));
  }

  public Hits readCopy(Device.Buffer kept, long offset, Job job) {
    return read(job, kept, offset, kept, offset + Integer.BYTES);
  }

  public int capacity(int count) {
    return (int) Math.min(ResultLayout.Found.MOST_READ, layout.slots(count));
  }

  /**
   * Given the hits with a nonce's own hash as the target, runs the job at one less. A list that
   * overflows may have lost the nonce, and then the two counts must tell them apart.
   */
  public Optional<String> compareWithOneLess(Job job, Hits hits, long nonce) {
    Optional<String> fault = fault(job, hits, nonce);
    boolean listed = hits.nonces().contains(nonce);
    if (fault.isPresent() || (listed && job.target().signum() == 0)) {
      return fault;
    }
    Hits below =
        job.target().signum() == 0
            ? new Hits(0, List.of(), true)
            : run(job.withTarget(job.target().subtract(BigInteger.ONE)));
    if (below.nonces().contains(nonce)) {
      return Optional.of(expected(job, nonce) + ", but it is found below that");
    }

    long lost = hits.count() - below.count();
    return (listed && below.complete()) || (lost >= 1 && lost <= 1 + ties(job))
        ? Optional.empty()
        : Optional.of(
            String.format(
                "%s, but the list overflows, and counts %s with that as the target and %s with one"
                    + " less",
                expected(job, nonce), hits.count(), below.count()));
  }

  /**
   * Runs the job with a target that every nonce meets, and with one that only some do. A kernel
   * that skips nonces would be credited with hashes that it never computed.
   */
  public Optional<String> skippedNonces(Job job) {
    Hits hits = run(job.withTarget(layout.easiestTarget()));
    return stray(job, hits)
        .or(
            () ->
                Optional.of(
                        String.format(
                            "all %s nonces meet the target, but the kernel counts %s; it must hash"
                                + " every nonce, and count on when its list is full unless"
                                + " found.when_full says otherwise",
                            job.count(), hits.count()))
                    .filter(
                        _ -> hits.count() > job.count() || hits.count() < job.count() - ties(job)))
        .or(
            () -> {
              Job some = job.withTarget(targetFor(SOME_NONCES));
              return new HitTally(kernel.loaded).add(this, some, run(some));
            });
  }

  /** What is plainly wrong with the hits that a nonce's own hash gave as the target. */
  private Optional<String> fault(Job job, Hits hits, long nonce) {
    return stray(job, hits)
        .or(
            () ->
                hits.complete() && !hits.nonces().contains(nonce)
                    ? Optional.of(missing(job, nonce))
                    : Optional.empty());
  }

  /** Words the lack of a nonce whose hash is the job's target, after trying the commonest cause. */
  public String missing(Job job, long nonce) {
    boolean strict =
        job.target().compareTo(layout.easiestTarget()) < 0
            && run(job.withTarget(job.target().add(BigInteger.ONE))).nonces().contains(nonce);
    return expected(job, nonce)
        + ", but it is not found with that as the target"
        + (strict ? "; the kernel compares with <, so give it target + 1" : "");
  }

  /** Names the first listed nonce whose true hash does not meet the target. */
  public Optional<String> firstAbove(BigInteger target, List<Long> nonces, List<String> hashes) {
    return IntStream.range(0, nonces.size())
        .filter(i -> layout.target(hashes.get(i)).compareTo(target) > 0)
        .mapToObj(
            i ->
                String.format(
                    "nonce %s is listed, but its hash %s does not meet the target",
                    Text.hex(nonces.get(i)), hashes.get(i)))
        .findFirst();
  }

  public static Optional<String> stray(Job job, Hits hits) {
    Set<Long> seen = new HashSet<>();
    return hits.nonces().stream()
        .filter(nonce -> !job.covers(nonce) || !seen.add(nonce))
        .findFirst()
        .map(
            nonce ->
                "the list has nonce "
                    + Text.hex(nonce)
                    + (job.covers(nonce) ? " twice" : ", which is not in the launch"));
  }

  // With a short target, other nonces of a large batch may have the very same value.
  private int ties(Job job) {
    return layout.hashBytes() < Long.BYTES ? MOST_TIES + job.count() / NONCES_PER_EXTRA_TIE : 0;
  }

  public String expected(Job job, long nonce) {
    return String.format(
        Locale.ROOT,
        "nonce %016x: expected %0" + 2 * layout.hashBytes() + "x",
        nonce,
        job.target());
  }

  private Hits read(
      Job job, Device.Buffer counter, long countAt, Device.Buffer list, long firstAt) {
    long count = layout.empty() != null ? 0 : Integer.toUnsignedLong(counter.read(countAt, 1)[0]);
    int slots = capacity(job.count());
    // Where the count may be too low or is not kept, every slot that has changed holds a hit.
    boolean scanned = layout.whenFull() == ResultLayout.WhenFull.WRAP || layout.empty() != null;
    int read = scanned ? slots : (int) Math.min(count, slots);
    byte[] entries =
        read == 0 ? new byte[0] : Words.bytes(list.read(firstAt, listBytes(read) / Integer.BYTES));
    int unused = Objects.requireNonNullElse(layout.empty(), 0);
    List<Long> nonces = new ArrayList<>();
    for (int slot = 0; slot < read; slot++) {
      byte[] entry =
          Arrays.copyOfRange(
              entries, slot * layout.stride(), slot * layout.stride() + layout.entry().bytes());
      if (slot < count || IntStream.of(Words.of(entry)).anyMatch(word -> word != unused)) {
        nonces.add(layout.entry().nonce(entry, job.firstNonce()));
      }
    }
    long hits = Math.max(count, nonces.size());
    boolean counted =
        layout.whenFull() == ResultLayout.WhenFull.COUNT
            || layout.whenFull() == ResultLayout.WhenFull.OVERFLOW;
    return new Hits(
        hits, nonces, hits == nonces.size() && (counted || hits < layout.mostSeen(job.count())));
  }

  private int listBytes(int entries) {
    return (entries - 1) * layout.stride() + layout.entry().bytes();
  }

  private Device.Buffer counter() {
    return kernel.loaded.setup().buffers().get(layout.countBuffer()).part(0);
  }

  Device.Buffer list() {
    return kernel.loaded.setup().buffers().get(ResultLayout.BUFFER).part(0);
  }
}
