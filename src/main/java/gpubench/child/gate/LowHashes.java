package gpubench.child.gate;

import gpubench.child.gate.MovedHits.Hit;
import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.HitTally;
import gpubench.child.kernel.Job;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.results.GateResult;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Checks a list that cannot take every target. Only a hash that few others of its launch lie below
 * can be proved there: a vector that happens to be low, or a hit that the reference recomputes.
 *
 * <p>Such a list also cannot count a whole launch, so two checks look for skipped nonces. {@link
 * MovedHits} finds places of a full launch that are never hashed. Small launches, which are quick,
 * find nonces that are skipped wherever they lie.
 */
public final class LowHashes {
  static final String NAME = "low hashes";

  // With more hits than this beside it, a hash is hardly ever seen in a list that holds one.
  private static final double MOST_RIVALS = 4;
  private static final double LEAST_CHANCE_OF_ROOM = 0.1;
  private static final int MOST_SMALL_LAUNCHES = 16384;
  private static final int LEAST_SMALL_LAUNCHES = 4;
  private static final int NONCES_OF_A_COUNTED_LAUNCH = 128;
  private static final int LARGEST_RECOMPUTED = 1024;

  /**
   * The most work that the check does.
   *
   * @param hashes vectors to prove
   * @param places places of a full launch to move a hit to
   * @param lowest small launches whose lowest hash the reference finds
   * @param smallLaunches small launches whose hits are counted, unless periodic skips need more
   * @param seconds time for each of the two kinds of small launch
   */
  public record Effort(int hashes, int places, int lowest, int smallLaunches, double seconds) {
    static final Effort GATE = new Effort(Integer.MAX_VALUE, 16, 32, 4096, 2);

    /** For a rate that is marked anyway, or that only the tuner sees. */
    public static final Effort BRIEF = new Effort(4, 2, 4, LEAST_SMALL_LAUNCHES, 0.2);

    /** 200 independent tests miss a skipped 5% less than once in 10,000, and 2% once in 50. */
    public static final Effort THOROUGH =
        new Effort(Integer.MAX_VALUE, 200, 200, LEAST_SMALL_LAUNCHES, 30);
  }

  private final FoundList list;
  private final HashKernel kernel;
  private final Effort effort;

  private final List<String> faults = new ArrayList<>();
  private final List<Hit> lowVectors = new ArrayList<>();
  private final HitTally tally;
  private int proved;
  private int vectorsProved;
  private int wrongHashes;
  private int moved;
  private int lowestProved;

  /** Runs the check. */
  public LowHashes(FoundList list, List<Vectors.Warp> vectors, int batch, Effort effort) {
    this.list = list;
    this.effort = effort;
    kernel = list.kernel();

    tally = new HitTally(kernel.loaded);
    vectors.forEach(warp -> proveVectors(warp, batch));
    vectorsProved = proved;
    proveTheLowestOfSmallLaunches();
    countHitsOfSmallLaunches(batch);
    if (faults.isEmpty()) {
      moveHits(batch);
    }
  }

  /** Says why the check falls short of the power of {@link Effort#THOROUGH}, if it does. */
  public Optional<String> gap() {
    Effort needed = Effort.THOROUGH;
    if (moved < needed.places()) {
      return Optional.of(
          String.format(
              "a known hit could be tested at only %s of %s places of a launch",
              moved, needed.places()));
    }
    if (lowestProved >= needed.lowest()) {
      return Optional.empty();
    }
    // Such a kernel is timed with no hits to count, so it must pass the stronger check.
    if (list.layout().whenFull() == ResultLayout.WhenFull.STOP) {
      return Optional.of(
          String.format(
              "a reference found the lowest hash of only %s of %s small launches",
              lowestProved, needed.lowest()));
    }
    return tally.rulesOutPeriodicSkips()
        ? Optional.empty()
        : Optional.of("the kernel listed too few hits to count");
  }

  public Optional<String> fault() {
    return faults.stream().findFirst();
  }

  /** Returns how many hashes were shown to be right, from the vectors or the reference. */
  public int proved() {
    return proved;
  }

  /** Returns the gate's line, which fails unless some hash was proved. */
  GateResult.Check check(int batch) {
    String low =
        String.format(
            "%0" + 2 * list.layout().hashBytes() + "x",
            list.targetForHits(1, kernel.wholeGroups(1)));
    return GateResult.Check.of(
        NAME,
        fault()
            .or(
                () ->
                    Optional.of(
                            "no known hash is low enough for this list; add vectors that start"
                                + " below "
                                + low
                                + ", or a reference")
                        .filter(_ -> proved == 0)),
        proved + " proved, and " + moved + " found at chosen places among " + batch + " nonces");
  }

  int vectorsProved() {
    return vectorsProved;
  }

  int wrongHashes() {
    return wrongHashes;
  }

  /** Returns how many hits were found again at another place in a batch. */
  int moved() {
    return moved;
  }

  private void proveVectors(Vectors.Warp warp, int batch) {
    for (int i = 0; i < warp.hashes().size() && proved < effort.hashes(); i++) {
      String hash = warp.hashes().get(i);
      long nonce = warp.nonce() + i;
      Job alone = kernel.jobAround(warp.header(), warp.start(), 0, kernel.wholeGroups(1));
      if (proves(alone, nonce, hash)) {
        proved++;
        Job atItsTarget = alone.withTarget(targetFor(hash));
        Job full = new Job(warp.header(), 0, batch, atItsTarget.target());
        if (list.isSafe(full) && list.chanceOfRoom(full) > LEAST_CHANCE_OF_ROOM) {
          lowVectors.add(new Hit(atItsTarget, nonce));
        }
      }
    }
  }

  // The kernel has no say in which nonce this is, so one that it skips shows.
  private void proveTheLowestOfSmallLaunches() {
    int count = kernel.wholeGroups(1);
    if (count > LARGEST_RECOMPUTED
        || list.layout().fixedTarget() != null
        || kernel
            .loaded
            .reference()
            .filter(reference -> reference.hashesPerSecond(list.datasetMib()) >= count)
            .isEmpty()) {
      return;
    }
    long end = System.nanoTime() + (long) (effort.seconds() * 1e9);
    for (int launches = 0;
        faults.isEmpty()
            && lowestProved < effort.lowest()
            && launches < 2 * effort.lowest()
            && System.nanoTime() - end < 0;
        launches++) {
      Job job = kernel.newJob(count);
      List<Long> nonces =
          LongStream.range(0, count).mapToObj(place -> job.firstNonce() + place).toList();
      List<String> hashes =
          kernel
              .loaded
              .withReference(
                  reference -> reference.hashesOf(job.header(), nonces, list.datasetMib()))
              .orElseThrow();
      String lowest = Collections.min(hashes);
      if (proves(job, nonces.get(hashes.indexOf(lowest)), lowest)) {
        proved++;
        lowestProved++;
      }
    }
  }

  // Small launches are quick, so their hits can be counted in numbers.
  private void countHitsOfSmallLaunches(int batch) {
    BigInteger fixed = list.layout().fixedTarget();
    double noncesForAHit = fixed == null ? 1 : 1 / list.layout().shareThatMeets(fixed);
    int count =
        kernel.wholeGroups(
            (int) Math.min(batch, Math.max(NONCES_OF_A_COUNTED_LAUNCH, noncesForAHit)));
    List<Hit> hits = new ArrayList<>();
    long end = System.nanoTime() + (long) (effort.seconds() * 1e9);
    for (int launches = 0; faults.isEmpty() && launches < smallLaunchesWanted(); launches++) {
      if (launches >= LEAST_SMALL_LAUNCHES && System.nanoTime() - end >= 0) {
        break;
      }
      Job job = kernel.newJob(count).withTarget(list.targetForHits(count, count));
      FoundList.Hits found = list.run(job);
      tally.add(list, job, found).ifPresent(faults::add);
      found.nonces().stream().limit(Reference.WARP).forEach(nonce -> hits.add(new Hit(job, nonce)));
    }
    recomputeSome(hits);
  }

  private int smallLaunchesWanted() {
    return lowestProved >= Effort.THOROUGH.lowest() || tally.rulesOutPeriodicSkips()
        ? effort.smallLaunches()
        : MOST_SMALL_LAUNCHES;
  }

  private void moveHits(int batch) {
    MovedHits moves = new MovedHits(list, batch, lowVectors);
    moves.test(effort.places());
    moved = moves.placesProved();
    moves.fault().ifPresent(faults::add);
    recomputeSome(moves.discovered());
  }

  private void recomputeSome(List<Hit> hits) {
    if (!faults.isEmpty()) {
      return;
    }
    List<Hit> shuffled = new ArrayList<>(hits);
    Collections.shuffle(shuffled, kernel.loaded.openDevice().random());
    shuffled.stream().limit(Math.min(effort.hashes(), Reference.WARP)).forEach(this::recompute);
  }

  private void recompute(Hit hit) {
    Job around =
        kernel.jobAround(
            hit.job().header(), hit.nonce() & -Reference.WARP, 0, kernel.wholeGroups(1));
    List<Long> nonce = List.of(hit.nonce());
    kernel
        .loaded
        .withReference(
            reference -> reference.hashesOf(hit.job().header(), nonce, list.datasetMib()))
        .ifPresent(
            hash ->
                list.firstAbove(hit.job().target(), nonce, hash)
                    .ifPresentOrElse(
                        this::wrong,
                        () -> proved += proves(around, hit.nonce(), hash.getFirst()) ? 1 : 0));
  }

  /**
   * The nonce must be listed with its hash as the target, and not with one less. A full list shows
   * neither.
   */
  private boolean proves(Job around, long nonce, String hash) {
    ResultLayout.Found layout = list.layout();
    Job job = around.withTarget(targetFor(hash));
    double rivals = job.count() * layout.shareThatMeets(job.target());
    if (layout.target(hash).compareTo(job.target()) > 0
        || list.hides(job, nonce)
        || (layout.fixedTarget() == null
            && (!list.isSafe(job)
                || job.target().compareTo(layout.easiestTarget()) > 0
                || rivals > MOST_RIVALS * (double) layout.mostSeen(job.count())))) {
      return false;
    }
    FoundList.Hits hits = list.run(job);
    if (!hits.nonces().contains(nonce)) {
      if (hits.complete()) {
        wrong(
            layout.fixedTarget() == null
                ? list.missing(job, nonce)
                : list.expected(job.withTarget(layout.target(hash)), nonce)
                    + ", but it is not found");
      }
      return false;
    }
    if (layout.fixedTarget() != null || job.target().signum() == 0) {
      return true;
    }
    FoundList.Hits below = list.run(job.withTarget(job.target().subtract(BigInteger.ONE)));
    if (below.nonces().contains(nonce)) {
      wrong(list.expected(job, nonce) + ", but it is found below that");
      return false;
    }
    return below.complete();
  }

  private void wrong(String difference) {
    wrongHashes++;
    faults.add(difference);
  }

  private BigInteger targetFor(String hash) {
    return Objects.requireNonNullElse(list.layout().fixedTarget(), list.layout().target(hash));
  }
}
