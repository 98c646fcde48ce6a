package gpubench.child.gate;

import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.HitTally;
import gpubench.child.kernel.Job;
import gpubench.pack.recipe.Reference;
import gpubench.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Shows that a kernel with a limited list hashes every part of a full launch.
 *
 * <p>A hit is a nonce that is known to meet a target. Each test starts a full launch so that a hit
 * falls at a chosen place, and the kernel must list it. If the list has room to spare and lacks the
 * hit, the kernel skipped that place. If another hit filled the list, the place is tested again
 * with a different hit, so a right kernel cannot fail by chance.
 *
 * <p>The positions are the first warp, the last warp, and one random warp in each of several equal
 * segments of the launch. So a skipped start or end is always found, as is any skipped range of two
 * segments.
 */
final class MovedHits {
  private static final int MOST_ATTEMPTS_AT_A_PLACE = 16;
  private static final int MOST_LAUNCHES_OF_A_SEARCH = 96;

  /** A nonce, and a launch whose target it meets. */
  record Hit(Job job, long nonce) {}

  private final FoundList list;
  private final HashKernel kernel;
  private final int batch;
  private final HitTally tally;
  private final RandomGenerator random;
  private final List<Hit> known;
  private final List<Hit> discovered = new ArrayList<>();
  private final Deque<Hit> untested = new ArrayDeque<>();
  private int searchLaunches;
  private int placesProved;
  private @Nullable String fault;

  /** {@code known} are hits from the vectors, for when a search of launches finds none. */
  MovedHits(FoundList list, int batch, List<Hit> known) {
    this.list = list;
    this.batch = batch;
    this.known = new ArrayList<>(known);
    kernel = list.kernel();
    tally = new HitTally(kernel.loaded);
    random = kernel.loaded.openDevice().random();
  }

  /** Tests that many places, and ends early at a fault or at a place that no hit can test. */
  void test(int count) {
    searchLaunches = Math.min(MOST_LAUNCHES_OF_A_SEARCH, count * count);
    for (int place : places(count)) {
      if (!proves(place)) {
        return;
      }
      placesProved++;
    }
  }

  int placesProved() {
    return placesProved;
  }

  Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  /** Returns the hits that the kernel itself has found, for a reference to recompute. */
  List<Hit> discovered() {
    return discovered;
  }

  private List<Integer> places(int count) {
    int warps = batch / Reference.WARP;
    int stretches = count - 2;
    List<Integer> places = new ArrayList<>();
    for (int stretch = 0; stretch < stretches; stretch++) {
      long warp = ((long) stretch * warps + random.nextInt(warps)) / stretches;
      places.add((int) warp * Reference.WARP);
    }
    Collections.shuffle(places, random);
    places.addAll(0, List.of((warps - 1) * Reference.WARP, 0));
    return places;
  }

  private boolean proves(int place) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS_AT_A_PLACE; attempt++) {
      Hit hit = nextHit();
      if (hit == null) {
        return false;
      }
      long warp = hit.nonce() & -Reference.WARP;
      Job job =
          kernel.jobAround(hit.job().header(), warp, place, batch).withTarget(hit.job().target());
      // A nonce near either end of the nonces' range cannot be put at every place.
      if (job.placeOf(warp) == place && !list.hides(job, hit.nonce())) {
        FoundList.Hits found = list.run(job);
        if (found.nonces().contains(hit.nonce())) {
          return true;
        }
        if (found.complete()) {
          fault =
              String.format(
                  "nonce %s is listed at position %s of a launch of %s nonces, but not at position"
                      + " %s of a launch of %s; the kernel must hash every nonce",
                  Text.hex(hit.nonce()),
                  hit.job().placeOf(hit.nonce()),
                  hit.job().count(),
                  job.placeOf(hit.nonce()),
                  batch);
          return false;
        }
      }
      untested.removeIf(hit::equals);
    }
    return false;
  }

  private @Nullable Hit nextHit() {
    if (untested.isEmpty()) {
      search();
    }
    if (fault != null) {
      return null;
    }
    if (!untested.isEmpty()) {
      return untested.remove();
    }
    return known.isEmpty() ? null : known.get(random.nextInt(known.size()));
  }

  /** Hashes new nonces until some are listed. A search that finds nothing is not repeated. */
  private void search() {
    for (int launches = 1; launches <= searchLaunches; launches++) {
      Job job = kernel.newJob(batch).withTarget(list.targetForRareHits(batch));
      FoundList.Hits found = list.run(job);
      fault = tally.add(list, job, found).orElse(null);
      if (fault != null) {
        return;
      }
      if (!found.nonces().isEmpty()) {
        Hit hit = new Hit(job, found.nonces().get(random.nextInt(found.nonces().size())));
        discovered.add(hit);
        known.add(hit);
        // A hit that took long to find is reused for more positions, so that searching takes less
        // time than testing.
        untested.addAll(Collections.nCopies(2 * launches, hit));
        return;
      }
    }
    searchLaunches = 0;
  }
}
