package gpubench.timing;

import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.Job;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Vectors;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * For a found list: every timed launch covers one nonce with a low hash, has that hash as its
 * target, and must find it. A reference, where there is one, judges the other hits too.
 */
final class HitSpotCheck implements SpotCheck {
  private static final int MOST_SEARCHES = 30;
  private static final int MOST_HITS_WANTED = 8;
  private static final int MOST_RECOMPUTED = 128;
  private static final int BUSY_LIST_NONCES = 1000;

  private final FoundList list;
  private final Optional<Reference> reference;
  private final BigInteger allHashes;
  private final Vectors.Warp known;
  private final BigInteger target;
  private final RecentLaunches launches;

  HitSpotCheck(FoundList list, int batch) {
    this.list = list;
    LoadedPack loaded = list.kernel().loaded;
    reference = loaded.reference();
    allHashes = BigInteger.ONE.shiftLeft(Byte.SIZE * list.layout().hashBytes());
    known = lowest(reference.isPresent() ? search(batch) : loaded.vectors().at(list.datasetMib()));
    target = list.layout().target(known.hashes().getFirst());
    launches = new RecentLaunches(list.kernel(), batch, list.copyBytes(batch));
  }

  @Override
  public Job nextJob() {
    return launches.next(known, target).job();
  }

  @Override
  public void offer(Job job) {
    list.copyTo(launches.buffer(), launches.last().offset(), job);
  }

  @Override
  public Evidence read(boolean isFinal) {
    int confirmed = 0;
    Set<Long> others = new LinkedHashSet<>();
    for (RecentLaunches.Launch launch : launches.takeUnread()) {
      FoundList.Hits hits = list.readCopy(launches.buffer(), launch.offset(), launch.job());
      boolean listed = hits.nonces().contains(known.nonce());
      // A list that overflowed takes a second launch to judge, which only the latest gets.
      boolean again = !hits.complete() && confirmed == 0;
      Optional<String> fault =
          again
              ? list.compareWithOneLess(launch.job(), hits, known.nonce())
              : list.fault(launch.job(), hits, known.nonce());
      if (fault.isPresent()) {
        return new Evidence(0, () -> fault);
      }
      confirmed += listed || again ? 1 : 0;
      hits.nonces().stream()
          .filter(
              nonce ->
                  nonce != known.nonce()
                      && reference.isPresent()
                      && others.size() < MOST_RECOMPUTED)
          .forEach(others::add);
    }
    return new Evidence(
        confirmed + others.size(), () -> aboveTarget(recomputed(known.header(), others), target));
  }

  @Override
  public Optional<String> caveat() {
    BigInteger noncesPerHit = allHashes.divide(target.add(BigInteger.ONE));
    return Optional.of(
            "one nonce in "
                + noncesPerHit
                + " met the target, and listing them may have slowed the kernel; a vector with a"
                + " lower hash would mend that")
        .filter(
            _ ->
                reference.isEmpty()
                    && noncesPerHit.compareTo(BigInteger.valueOf(BUSY_LIST_NONCES)) < 0);
  }

  @Override
  public void close() {
    launches.close();
  }

  /** Has the kernel find a few low hashes, which the reference then confirms. */
  private List<Vectors.Warp> search(int batch) {
    int wanted = Math.clamp(list.capacity(batch) / 2, 1, MOST_HITS_WANTED);
    BigInteger easy =
        allHashes.multiply(BigInteger.valueOf(wanted)).divide(BigInteger.valueOf(batch));
    for (int search = 0; search < MOST_SEARCHES; search++) {
      Job job = list.kernel().newJob(batch).withTarget(easy);
      FoundList.Hits hits = list.run(job);
      List<Vectors.Warp> found =
          recomputed(job.header(), hits.nonces().stream().limit(MOST_RECOMPUTED).toList());
      FoundList.stray(job, hits)
          .or(() -> aboveTarget(found, easy))
          .ifPresent(
              fault -> {
                throw TimedLaunches.spotCheckFailure(list.kernel(), list.datasetMib(), fault);
              });
      if (!found.isEmpty()) {
        return found;
      }
    }
    throw TimedLaunches.spotCheckFailure(
        list.kernel(),
        list.datasetMib(),
        "it finds nothing where about " + wanted * MOST_SEARCHES + " nonces meet the target");
  }

  private List<Vectors.Warp> recomputed(String header, Collection<Long> nonces) {
    return nonces.parallelStream()
        .map(
            nonce ->
                new Vectors.Warp(
                    header,
                    list.datasetMib(),
                    nonce,
                    reference.orElseThrow().hashes(header, nonce, 1, list.datasetMib())))
        .toList();
  }

  private Optional<String> aboveTarget(List<Vectors.Warp> hits, BigInteger limit) {
    return hits.stream()
        .filter(hit -> list.layout().target(hit.hashes().getFirst()).compareTo(limit) > 0)
        .findFirst()
        .map(
            hit ->
                String.format(
                    "nonce %s is listed, but its hash %s does not meet the target",
                    Text.hex(hit.nonce()), hit.hashes().getFirst()));
  }

  private static Vectors.Warp lowest(List<Vectors.Warp> warps) {
    Vectors.Warp warp =
        Collections.min(warps, Comparator.comparing(each -> Collections.min(each.hashes())));
    String hash = Collections.min(warp.hashes());
    return new Vectors.Warp(
        warp.header(),
        warp.datasetMib(),
        warp.nonce() + warp.hashes().indexOf(hash),
        List.of(hash));
  }
}
