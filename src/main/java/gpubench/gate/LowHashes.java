package gpubench.gate;

import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HashKernel;
import gpubench.kernel.HitTally;
import gpubench.kernel.Job;
import gpubench.pack.Vectors;
import gpubench.recipe.Result;
import gpubench.result.GateResult;
import gpubench.text.Text;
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
 */
public final class LowHashes {
  // With more hits than this beside it, a hash is hardly ever seen in a list that holds one.
  private static final double MOST_RIVALS = 4;
  private static final int MOST_SMALL_LAUNCHES = 4096;
  private static final int LEAST_SMALL_LAUNCHES = 4;
  private static final int LARGEST_RECOMPUTED = 1024;

  /**
   * How many hashes to prove at most, how many to move about in a batch, and how long to count
   * hits.
   */
  public record Effort(int hashes, int moves, double seconds) {
    static final Effort GATE = new Effort(Integer.MAX_VALUE, 8, 2);
    public static final Effort BRIEF = new Effort(4, 2, 0.2);
  }

  private record Hit(Job job, long nonce) {}

  private final FoundList list;
  private final HashKernel kernel;
  private final Effort effort;

  private final List<String> faults = new ArrayList<>();
  private int proved;
  private int vectorsProved;
  private int wrongHashes;
  private int moved;

  /** Runs the check. */
  public LowHashes(FoundList list, List<Vectors.Warp> vectors, int batch, Effort effort) {
    this.list = list;
    this.effort = effort;
    kernel = list.kernel();

    vectors.forEach(warp -> proveVectors(warp, batch));
    vectorsProved = proved;
    proveTheLowestOfSmallLaunches();
    proveSmallLaunches();
    moveHitsInBatches(batch);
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
        "low hashes",
        fault()
            .or(
                () ->
                    Optional.of(
                            "no known hash is low enough for this list; add vectors that start"
                                + " below "
                                + low
                                + ", or a reference")
                        .filter(_ -> proved == 0)),
        proved + " proved, and " + moved + " found at random places among " + batch + " nonces");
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
      boolean alone =
          proves(
              kernel.jobAround(warp.header(), warp.start(), 0, kernel.wholeGroups(1)), nonce, hash);
      boolean inBatch =
          moved < effort.moves()
              && proves(atARandomPlace(warp.header(), nonce, batch), nonce, hash);
      proved += alone || inBatch ? 1 : 0;
      moved += inBatch ? 1 : 0;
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
            && launches < Math.min(effort.hashes(), Reference.WARP)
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
      proved += proves(job, nonces.get(hashes.indexOf(lowest)), lowest) ? 1 : 0;
    }
  }

  // Small launches are quick, so their hits can be counted in numbers.
  private void proveSmallLaunches() {
    HitTally tally = new HitTally(kernel.loaded);
    List<Hit> hits = new ArrayList<>();
    long end = System.nanoTime() + (long) (effort.seconds() * 1e9);
    for (int launches = 0;
        faults.isEmpty()
            && launches < MOST_SMALL_LAUNCHES
            && (launches < LEAST_SMALL_LAUNCHES || System.nanoTime() - end < 0);
        launches++) {
      hits.addAll(hitsOfANewLaunch(kernel.wholeGroups(1), tally));
    }
    Collections.shuffle(hits, kernel.loaded.openDevice().random());
    hits.stream()
        .limit(Math.min(effort.hashes(), Reference.WARP))
        .forEach(hit -> recompute(hit, hit.job()));
  }

  // A kernel that skips part of a batch loses a hit that is moved there.
  private void moveHitsInBatches(int batch) {
    HitTally tally = new HitTally(kernel.loaded);
    for (int launches = 0;
        faults.isEmpty() && moved < effort.moves() && launches < effort.moves() * effort.moves();
        launches++) {
      List<Hit> hits = hitsOfANewLaunch(batch, tally);
      if (!hits.isEmpty()) {
        Hit hit = hits.get(kernel.loaded.openDevice().random().nextInt(hits.size()));
        Job elsewhere =
            atARandomPlace(hit.job().header(), hit.nonce(), batch).withTarget(hit.job().target());
        FoundList.Hits again = list.run(elsewhere);
        if (again.nonces().contains(hit.nonce())) {
          moved++;
        } else if (again.complete() && !list.hides(elsewhere, hit.nonce())) {
          faults.add(
              String.format(
                  "nonce %s is listed at %s of %s, but not at %s; the kernel must hash every nonce",
                  Text.hex(hit.nonce()),
                  hit.job().placeOf(hit.nonce()),
                  batch,
                  elsewhere.placeOf(hit.nonce())));
        }
        recompute(
            hit,
            kernel.jobAround(
                hit.job().header(), hit.nonce() & -Reference.WARP, 0, kernel.wholeGroups(1)));
      }
    }
  }

  private List<Hit> hitsOfANewLaunch(int count, HitTally tally) {
    Job job = kernel.newJob(count).withTarget(list.targetForHits(count, count));
    FoundList.Hits hits = list.run(job);
    tally.add(list, job, hits).ifPresent(faults::add);
    return faults.isEmpty()
        ? hits.nonces().stream().limit(Reference.WARP).map(nonce -> new Hit(job, nonce)).toList()
        : List.of();
  }

  private void recompute(Hit hit, Job around) {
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
    Result.Found layout = list.layout();
    Job job =
        around.withTarget(Objects.requireNonNullElse(layout.fixedTarget(), layout.target(hash)));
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

  private Job atARandomPlace(String header, long nonce, int batch) {
    int place =
        kernel.loaded.openDevice().random().nextInt(batch / Reference.WARP) * Reference.WARP;
    return kernel.jobAround(header, nonce & -Reference.WARP, place, batch);
  }
}
