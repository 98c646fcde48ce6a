package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.pack.algorithm.Reference;
import gpubench.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Shows that a kernel with a limited list hashes every part of a full launch.
 *
 * <p>Each test starts a full launch so that a known hit falls at a chosen place, and the kernel
 * must list it. If the list has room to spare and lacks the hit, the kernel skipped that place. If
 * another hit filled the list, the place is tested again with a different hit, so a right kernel
 * cannot fail by chance.
 *
 * <p>The places are the first warp, the last warp, and one random warp in each of several equal
 * segments of the launch. So a skipped start or end is always found, as is any skipped range of two
 * segments.
 */
final class MovedHits {
  private static final int MOST_ATTEMPTS_AT_A_PLACE = 16;
  private static final int MOST_LAUNCHES_OF_A_SEARCH = 96;

  /** A nonce, and a job in which it is known to meet the target. */
  record KnownHit(Job job, long nonce) {}

  private final FoundList list;
  private final HashKernel kernel;
  private final int batch;
  private final HitTally tally;
  private final List<KnownHit> known;
  private final List<KnownHit> discovered = new ArrayList<>();
  private final Deque<KnownHit> untested = new ArrayDeque<>();
  private int searchLaunches;
  private Optional<String> fault = Optional.empty();

  /** The hits from the vectors are used if the kernel finds none of its own. */
  MovedHits(FoundList list, int batch, List<KnownHit> fromVectors) {
    this.list = list;
    this.batch = batch;
    known = new ArrayList<>(fromVectors);
    kernel = list.kernel();
    tally = new HitTally(list);
  }

  /**
   * Tests that many places, and returns how many passed. It ends early at a fault, or at a place
   * that no hit can test.
   */
  int test(int count) {
    searchLaunches = Math.min(MOST_LAUNCHES_OF_A_SEARCH, count * count);
    List<Integer> places = places(count);
    int passed = 0;
    while (passed < places.size() && proves(places.get(passed))) {
      passed++;
    }
    return passed;
  }

  Optional<String> fault() {
    return fault;
  }

  /** Returns the hits that the kernel itself has found, for the reference to recompute. */
  List<KnownHit> discovered() {
    return discovered;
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
    for (int attempt = 0; attempt < MOST_ATTEMPTS_AT_A_PLACE; attempt++) {
      if (untested.isEmpty()) {
        search();
      }
      if (fault.isPresent() || known.isEmpty()) {
        return false;
      }
      KnownHit hit = untested.isEmpty() ? kernel.openDevice.pickAtRandom(known) : untested.remove();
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
          String description =
              String.format(
                  "nonce %s is listed at position %s of a launch of %s nonces, but not at position"
                      + " %s of a launch of %s; the kernel must hash every nonce",
                  Text.hex(nonce),
                  before.placeOf(nonce),
                  before.count(),
                  job.placeOf(nonce),
                  batch);
          fault = Optional.of(description);
          return false;
        }
      }
      untested.removeIf(hit::equals);
    }
    return false;
  }

  /** Hashes new nonces until some are listed. A search that finds nothing is not repeated. */
  private void search() {
    for (int launches = 1; launches <= searchLaunches; launches++) {
      Job job = kernel.newJob(batch).withTarget(list.targetForRareHits(batch));
      FoundList.Hits found = list.run(job);
      fault = tally.add(job, found);
      if (fault.isPresent()) {
        return;
      }
      if (!found.nonces().isEmpty()) {
        KnownHit hit = new KnownHit(job, kernel.openDevice.pickAtRandom(found.nonces()));
        discovered.add(hit);
        known.add(hit);
        // A hit that took long to find is used for more places, so that searching takes less time
        // than testing.
        untested.addAll(Collections.nCopies(2 * launches, hit));
        return;
      }
    }
    searchLaunches = 0;
  }
}
