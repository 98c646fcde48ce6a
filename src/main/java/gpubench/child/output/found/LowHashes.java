package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.KernelOutput;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.results.GateResult;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/**
 * Checks a limited list, which is one that cannot take every target. Such a list can prove a hash
 * only if few others of the same launch are lower: a vector that happens to be low, or a hit that
 * the CPU reference recomputes.
 *
 * <p>A limited list cannot count a whole launch either, so two checks look for skipped nonces.
 * {@link MovedHits} finds places of a full launch that are never hashed. Small launches, which are
 * quick, find nonces that are skipped wherever they lie.
 */
final class LowHashes {
  // With more hits than this beside it, a hash is hardly ever seen in a list that holds one.
  private static final double MOST_RIVALS = 4;
  private static final double LEAST_CHANCE_OF_ROOM = 0.1;
  private static final int MOST_SMALL_LAUNCHES = 16384;
  private static final int LEAST_SMALL_LAUNCHES = 4;
  private static final int NONCES_OF_A_COUNTED_LAUNCH = 128;
  private static final int LARGEST_RECOMPUTED = 1024;
  private static final double LONGEST_SEARCH_SECONDS = 60;

  /**
   * The most work that the check does.
   *
   * @param hashes vectors to prove
   * @param places places of a full launch to move a hit to
   * @param lowest small launches whose lowest hash the reference finds
   * @param smallLaunches small launches whose hits are counted, unless periodic skips need more
   * @param seconds time for each of the two kinds of small launch
   */
  record Effort(int hashes, int places, int lowest, int smallLaunches, double seconds) {
    static final Effort GATE = new Effort(Integer.MAX_VALUE, 16, 32, 4096, 2);

    /** For a rate that is marked anyway, or that only the tuner sees. */
    static final Effort BRIEF = new Effort(4, 2, 4, LEAST_SMALL_LAUNCHES, 0.2);

    /** 200 independent tests miss a skipped 5% less than once in 10,000, and 2% once in 50. */
    static final Effort THOROUGH =
        new Effort(Integer.MAX_VALUE, 200, 200, LEAST_SMALL_LAUNCHES, 30);
  }

  /** A nonce, and a job in which it is known to meet the target. */
  private record KnownHit(Job job, long nonce) {}

  private final FoundList list;
  private final ResultLayout.Found layout;
  private final HashKernel kernel;
  private final int batch;
  private final Effort effort;
  private final HitTally tally;
  private final List<String> faults = new ArrayList<>();
  private final List<KnownHit> lowVectors = new ArrayList<>();
  private final int vectorCount;
  private final int vectorsProved;
  private double secondsForAHit;
  private int proved;
  private int wrongHashes;
  private int placesProved;
  private int lowestProved;

  /** Runs the check. */
  LowHashes(FoundList list, List<Vectors.Warp> vectors, int batch, Effort effort) {
    this.list = list;
    this.batch = batch;
    this.effort = effort;
    layout = list.layout();
    kernel = list.kernel();
    tally = new HitTally(list);
    vectorCount = KernelOutput.countHashes(vectors);
    vectors.forEach(this::proveVectors);
    vectorsProved = proved;
    proveTheLowestOfSmallLaunches();
    countHitsOfSmallLaunches();
    if (faults.isEmpty()) {
      new MovedHits().test(effort.places());
    }
  }

  Optional<String> fault() {
    return faults.stream().findFirst();
  }

  /** Returns how many hashes were shown to be right, from the vectors or the reference. */
  int proved() {
    return proved;
  }

  /** Whether the check could show neither a right hash nor a fault. */
  boolean lacksLowHashes() {
    return proved == 0 && faults.isEmpty();
  }

  /** Says why the check falls short of the power of {@link Effort#THOROUGH}, if it does. */
  Optional<String> whyNotThorough() {
    Effort needed = Effort.THOROUGH;
    if (placesProved < needed.places()) {
      String places = placesProved + " of " + needed.places();
      return Optional.of("a known hit could be tested at only " + places + " places of a launch");
    }
    if (lowestProved >= needed.lowest()) {
      return Optional.empty();
    }
    // A kernel that stops is timed with no hits to count, so it must pass the stronger check.
    if (layout.whenFull() == ResultLayout.WhenFull.STOP) {
      String launches = lowestProved + " of " + needed.lowest() + " small launches";
      return Optional.of("a reference found the lowest hash of only " + launches);
    }
    String tooFew = "the kernel listed too few hits to count";
    return tally.rulesOutPeriodicSkips() ? Optional.empty() : Optional.of(tooFew);
  }

  /** Returns the outcome as the gate reports it, which is a failure unless some hash was proved. */
  KernelOutput.VectorResult gateResult() {
    Map<String, String> notChecked = new LinkedHashMap<>();
    if (vectorsProved < vectorCount && faults.isEmpty()) {
      String high = (vectorCount - vectorsProved) + " of " + vectorCount;
      notChecked.put("high vectors", high + " cannot be shown in a list of this kind");
    }
    if (layout.fixedTarget() != null) {
      notChecked.put("hash values", "a fixed target shows only that a hash lies below it");
    }
    if (placesProved == 0 && faults.isEmpty()) {
      notChecked.put(
          "whole batch",
          "no known hit could be put at other places of a timed launch, so nothing shows that the"
              + " kernel covers all of it");
    }
    Optional<String> failure = fault();
    if (lacksLowHashes()) {
      String low = list.hex(list.targetForHits(1, kernel.wholeGroups(1)));
      String advice = "add vectors whose hashes start with at most " + low;
      advice +=
          kernel.loaded.reference().isEmpty()
              ? ", or a reference"
              : ", such as a real block's, since this device finds such a hash only about every "
                  + Text.duration(Math.round(Math.clamp(secondsForAHit, 1, 1e12)));
      failure = Optional.of(GateResult.NO_LOW_HASH + "; " + advice);
    }
    String onSuccess =
        placesProved == 0
            ? proved + " proved"
            : "%s proved, and %s found at chosen places among %s nonces"
                .formatted(proved, placesProved, batch);
    List<GateResult.Check> checks = List.of(GateResult.Check.of("low hashes", failure, onSuccess));
    GateResult result = new GateResult(proved, proved + wrongHashes, checks, notChecked);
    return new KernelOutput.VectorResult(result, lacksLowHashes());
  }

  private void proveVectors(Vectors.Warp warp) {
    Job alone = kernel.smallestJobAround(warp.header(), warp.start());
    for (int i = 0; i < warp.hashes().size() && proved < effort.hashes(); i++) {
      String hash = warp.hashes().get(i);
      long nonce = warp.nonce() + i;
      kernel.openDevice.working("checking the vector of nonce " + Text.hex(nonce));
      if (prove(alone, nonce, hash)) {
        Job full = new Job(warp.header(), 0, batch, targetFor(hash));
        if (list.isSafe(full) && list.chanceOfRoom(full) > LEAST_CHANCE_OF_ROOM) {
          lowVectors.add(new KnownHit(alone.withTarget(full.target()), nonce));
        }
      }
    }
  }

  /** The reference chooses the nonce and the kernel does not, so a skipped nonce will show. */
  private void proveTheLowestOfSmallLaunches() {
    int count = kernel.wholeGroups(1);
    if (count > LARGEST_RECOMPUTED || layout.fixedTarget() != null) {
      return;
    }
    Optional<Reference> reference = kernel.loaded.reference();
    if (reference.isEmpty() || reference.get().hashesPerSecond(list.sizeMib()) < count) {
      return;
    }
    long start = kernel.clock().nanos();
    for (int launches = 0; launches < 2 * effort.lowest(); launches++) {
      if (!faults.isEmpty() || lowestProved >= effort.lowest() || isOutOfTime(start)) {
        return;
      }
      Job job = kernel.newJob(count);
      List<Long> nonces = LongStream.range(0, count).mapToObj(i -> job.firstNonce() + i).toList();
      List<String> hashes =
          kernel.referenceHashes(job.header(), nonces, list.sizeMib()).orElseThrow();
      String lowest = Collections.min(hashes);
      if (prove(job, nonces.get(hashes.indexOf(lowest)), lowest)) {
        lowestProved++;
      }
    }
  }

  /** Small launches are quick, so enough of them can run for their hits to be counted. */
  private void countHitsOfSmallLaunches() {
    BigInteger fixed = layout.fixedTarget();
    double noncesForAHit = fixed == null ? 1 : 1 / layout.shareThatMeets(fixed);
    double wanted = Math.max(NONCES_OF_A_COUNTED_LAUNCH, noncesForAHit);
    int count = kernel.wholeGroups((int) Math.min(batch, wanted));
    List<KnownHit> hits = new ArrayList<>();
    long start = kernel.clock().nanos();
    for (int launches = 0; faults.isEmpty(); launches++) {
      boolean skipsWouldShow =
          lowestProved >= Effort.THOROUGH.lowest() || tally.rulesOutPeriodicSkips();
      int most = skipsWouldShow ? effort.smallLaunches() : MOST_SMALL_LAUNCHES;
      boolean isEnough =
          launches >= most || (launches >= LEAST_SMALL_LAUNCHES && isOutOfTime(start));
      secondsForAHit =
          kernel.clock().secondsSince(start) * noncesForAHit / count / Math.max(1, launches);
      if (isEnough && !(hits.isEmpty() && shouldWaitForAHit(start))) {
        break;
      }
      kernel.openDevice.working("searching for low hashes, launch " + (launches + 1));
      Job job = kernel.newJob(count).withTarget(list.targetForHits(count, count));
      FoundList.Hits found = list.run(job);
      tally.add(job, found).ifPresent(faults::add);
      List<Long> some = found.nonces().stream().limit(Reference.WARP).toList();
      some.forEach(nonce -> hits.add(new KnownHit(job, nonce)));
    }
    recomputeSome(hits);
  }

  /** A gate that has proved nothing yet goes on searching, if a hit is likely within a minute. */
  private boolean shouldWaitForAHit(long start) {
    return effort.equals(Effort.GATE)
        && proved == 0
        && kernel.loaded.reference().isPresent()
        && secondsForAHit < LONGEST_SEARCH_SECONDS
        && kernel.clock().secondsSince(start) < LONGEST_SEARCH_SECONDS;
  }

  private boolean isOutOfTime(long start) {
    return kernel.clock().secondsSince(start) >= effort.seconds();
  }

  /** Has the reference hash a random few of the kernel's hits, and proves each of those hashes. */
  private void recomputeSome(List<KnownHit> hits) {
    if (!faults.isEmpty() || kernel.loaded.reference().isEmpty()) {
      return;
    }
    Collections.shuffle(hits, kernel.openDevice.random);
    int count = Math.min(hits.size(), Math.min(effort.hashes(), Reference.WARP));
    for (KnownHit hit : hits.subList(0, count)) {
      String header = hit.job().header();
      List<Long> nonce = List.of(hit.nonce());
      List<String> hash = kernel.referenceHashes(header, nonce, list.sizeMib()).orElseThrow();
      Optional<String> falseHit = list.findFalseHit(hit.job().target(), nonce, hash);
      if (falseHit.isPresent()) {
        addWrongHash(falseHit.get());
      } else {
        prove(kernel.smallestJobAround(header, hit.nonce()), hit.nonce(), hash.getFirst());
      }
    }
  }

  /**
   * Tries to prove one hash, and counts it if that succeeds. The nonce must be listed with its hash
   * as the target, and not with one less. A full list proves nothing either way.
   */
  private boolean prove(Job around, long nonce, String hash) {
    Job job = around.withTarget(targetFor(hash));
    if (!canShow(job, nonce, hash)) {
      return false;
    }
    boolean isFixed = layout.fixedTarget() != null;
    FoundList.Hits hits = list.run(job);
    if (!hits.has(nonce)) {
      if (hits.complete()) {
        String notFound = list.expected(nonce, layout.target(hash)) + ", but it is not found";
        addWrongHash(isFixed ? notFound : list.describeMissing(job, nonce));
      }
      return false;
    }
    Optional<String> wrongMix = list.findWrongMix(hits, nonce, hash);
    if (wrongMix.isPresent()) {
      addWrongHash(wrongMix.get());
      return false;
    }
    if (!isFixed && job.target().signum() > 0) {
      FoundList.Hits below = list.runWithTargetMoved(job, -1);
      if (below.has(nonce)) {
        addWrongHash(
            list.expected(nonce, job.target())
                + ", but it is listed even with a target below that");
      }
      if (below.has(nonce) || !below.complete()) {
        return false;
      }
    }
    proved++;
    return true;
  }

  /** Whether the job is safe to run, and has a fair chance of listing the nonce. */
  private boolean canShow(Job job, long nonce, String hash) {
    if (list.hides(job, nonce)) {
      return false;
    }
    if (layout.fixedTarget() != null) {
      return layout.target(hash).compareTo(job.target()) <= 0;
    }
    return list.isSafe(job)
        && job.target().compareTo(layout.easiestTarget()) <= 0
        && list.expectedHits(job) <= MOST_RIVALS * (double) layout.mostSeen(job.count());
  }

  private void addWrongHash(String difference) {
    wrongHashes++;
    faults.add(difference);
  }

  private BigInteger targetFor(String hash) {
    return Objects.requireNonNullElse(layout.fixedTarget(), layout.target(hash));
  }

  /**
   * Shows that a kernel with a limited list hashes every part of a full launch.
   *
   * <p>Each test starts a full launch so that a known hit falls at a chosen place, and the kernel
   * must list it. If the list has room to spare and lacks the hit, the kernel skipped that place.
   * If another hit filled the list, the place is tested again with a different hit, so a right
   * kernel cannot fail by chance.
   *
   * <p>The places are the first warp, the last warp, and one random warp in each of several equal
   * segments of the launch. So a skipped start or end is always found, as is any skipped range of
   * two segments.
   */
  private final class MovedHits {
    private static final int MOST_ATTEMPTS_AT_A_PLACE = 16;
    private static final int MOST_LAUNCHES_OF_A_SEARCH = 96;

    private final HitTally searchTally = new HitTally(list);
    // The hits from the vectors are used if the kernel finds none of its own.
    private final List<KnownHit> known = new ArrayList<>(lowVectors);
    private final List<KnownHit> discovered = new ArrayList<>();
    private final Deque<KnownHit> untested = new ArrayDeque<>();
    private int searchLaunches;

    /** Tests that many places. It ends early at a fault, or at a place that no hit can test. */
    void test(int count) {
      searchLaunches = Math.min(MOST_LAUNCHES_OF_A_SEARCH, count * count);
      List<Integer> places = places(count);
      while (placesProved < places.size() && proves(places.get(placesProved))) {
        placesProved++;
      }
      recomputeSome(discovered);
    }

    private List<Integer> places(int count) {
      RandomGenerator random = kernel.openDevice.random;
      int warps = batch / Reference.WARP;
      int segments = count - 2;
      List<Integer> places = new ArrayList<>();
      for (int segment = 0; segment < segments; segment++) {
        long warp = ((long) segment * warps + random.nextInt(warps)) / segments;
        places.add((int) warp * Reference.WARP);
      }
      Collections.shuffle(places, random);
      places.addAll(0, List.of((warps - 1) * Reference.WARP, 0));
      return places;
    }

    private boolean proves(int place) {
      kernel.openDevice.working("checking for skipped nonces, place " + (placesProved + 1));
      for (int attempt = 0; attempt < MOST_ATTEMPTS_AT_A_PLACE; attempt++) {
        if (untested.isEmpty()) {
          search();
        }
        if (!faults.isEmpty() || known.isEmpty()) {
          return false;
        }
        KnownHit hit =
            untested.isEmpty() ? kernel.openDevice.pickAtRandom(known) : untested.remove();
        Job before = hit.job();
        long nonce = hit.nonce();
        long warp = nonce & -Reference.WARP;
        Job job = kernel.jobAround(before.header(), warp, place, batch).withTarget(before.target());
        // A nonce near either end of the nonces' range cannot be put at every place.
        if (job.placeOf(warp) == place && !list.hides(job, nonce)) {
          FoundList.Hits found = list.run(job);
          if (found.has(nonce)) {
            return true;
          }
          if (found.complete()) {
            faults.add(describeSkip(nonce, before, job));
            return false;
          }
        }
        untested.removeIf(hit::equals);
      }
      return false;
    }

    private static String describeSkip(long nonce, Job listing, Job lacking) {
      return String.format(
          "nonce %s is listed at position %s of a launch of %s nonces, but not at position %s of a"
              + " launch of %s; the kernel must hash every nonce",
          Text.hex(nonce),
          listing.placeOf(nonce),
          listing.count(),
          lacking.placeOf(nonce),
          lacking.count());
    }

    /** Hashes new nonces until some are listed. A search that finds nothing is not repeated. */
    private void search() {
      for (int launches = 1; launches <= searchLaunches; launches++) {
        Job job = kernel.newJob(batch).withTarget(list.targetForRareHits(batch));
        FoundList.Hits found = list.run(job);
        searchTally.add(job, found).ifPresent(faults::add);
        if (!faults.isEmpty()) {
          return;
        }
        if (!found.nonces().isEmpty()) {
          KnownHit hit = new KnownHit(job, kernel.openDevice.pickAtRandom(found.nonces()));
          discovered.add(hit);
          known.add(hit);
          // A hit that took long to find serves more places, so searching costs less than testing.
          untested.addAll(Collections.nCopies(2 * launches, hit));
          return;
        }
      }
      searchLaunches = 0;
    }
  }
}
