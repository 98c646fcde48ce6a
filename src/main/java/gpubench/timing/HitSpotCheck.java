package gpubench.timing;

import gpubench.device.Device;
import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HitTally;
import gpubench.kernel.Job;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Vectors;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * For a found list: the timed launches get a target that many nonces meet, and must count as many
 * as it predicts. A reference, where there is one, recomputes those that are listed.
 */
final class HitSpotCheck implements SpotCheck {
  // No device notices this many, and half a second of them shows a shortfall of a tenth.
  private static final double HITS_PER_SECOND = 20_000;
  private static final double LEAST_HITS_PER_LAUNCH = 256;
  private static final double LARGEST_SHARE = 0.25;
  private static final int HITS_PER_READ = 32;

  private final FoundList list;
  private final LoadedPack loaded;
  private final int batch;
  private final BigInteger target;
  private final HitTally tally;
  private final RecentLaunches<Job> launches;
  private final List<Long> listed = new ArrayList<>();
  private @Nullable Job lastJob;

  HitSpotCheck(FoundList list, int batch, long launchNanos) {
    this.list = list;
    this.batch = batch;
    loaded = list.kernel().loaded;
    double hits = Math.max(LEAST_HITS_PER_LAUNCH, HITS_PER_SECOND * launchNanos / 1e9);
    target = list.targetFor(Math.min(LARGEST_SHARE, hits / batch));
    tally = new HitTally(loaded);
    launches = new RecentLaunches<>(loaded.openDevice(), list.copyBytes(batch));
  }

  @Override
  public Job nextJob() {
    return list.kernel().newJob(batch).withTarget(target);
  }

  @Override
  public Device.Launch offer(Job job) {
    list.copyTo(launches.buffer(), launches.add(job), job);
    lastJob = job;
    return Device.Launch.NONE;
  }

  @Override
  public Evidence read(boolean isFinal) {
    Optional<String> fault = countNewLaunches();
    Optional<Vectors.Warp> chosen =
        isFinal && fault.isEmpty() ? takeChosenWarp() : Optional.empty();
    Optional<String> onTheDevice = fault.or(() -> chosen.flatMap(this::missesItsLowest));
    List<Long> next = listed.subList(0, Math.min(HITS_PER_READ, listed.size()));
    List<Long> nonces = List.copyOf(next);
    next.clear();
    Optional<Reference> reference = loaded.reference();
    return new Evidence(
        nonces.size() + (chosen.isPresent() ? 1 : 0),
        () -> onTheDevice.or(() -> reference.flatMap(judge -> aboveTarget(judge, nonces))));
  }

  @Override
  public void close() {
    launches.close();
  }

  private Optional<String> countNewLaunches() {
    List<RecentLaunches.Slot<Job>> unread = launches.takeUnread();
    if (unread.isEmpty()) {
      return Optional.empty();
    }
    listed.clear();
    for (RecentLaunches.Slot<Job> slot : unread) {
      FoundList.Hits hits = list.readCopy(launches.buffer(), slot.offset(), slot.launch());
      Optional<String> fault = tally.add(list, slot.launch(), hits);
      if (fault.isPresent()) {
        return fault;
      }
      loaded.reference().ifPresent(_ -> listed.addAll(hits.nonces()));
    }
    Collections.shuffle(listed, loaded.openDevice().random());
    return Optional.empty();
  }

  /** Returns, once, a random warp of the last launch by the reference, or else of the vectors. */
  private Optional<Vectors.Warp> takeChosenWarp() {
    Job job = lastJob;
    lastJob = null;
    if (job == null) {
      return Optional.empty();
    }
    RandomGenerator random = loaded.openDevice().random();
    long nonce = job.firstNonce() + (long) random.nextInt(batch / Reference.WARP) * Reference.WARP;
    List<Vectors.Warp> vectors = loaded.vectors().at(list.datasetMib());
    return loaded
        .withReference(
            new Vectors.Warp(job.header(), list.datasetMib(), nonce, List.of())::computedBy)
        .or(
            () ->
                vectors.isEmpty()
                    ? Optional.empty()
                    : Optional.of(vectors.get(random.nextInt(vectors.size()))));
  }

  /** Two more full launches show whether the kernel gives that nonce its very hash. */
  private Optional<String> missesItsLowest(Vectors.Warp warp) {
    String lowest = Collections.min(warp.hashes());
    int place = loaded.openDevice().random().nextInt(batch / Reference.WARP) * Reference.WARP;
    Job job =
        list.kernel()
            .jobAround(warp.header(), warp.start(), place, batch)
            .withTarget(list.layout().target(lowest));
    return list.compareWithOneLess(
        job, list.run(job), warp.nonce() + warp.hashes().indexOf(lowest));
  }

  private Optional<String> aboveTarget(Reference reference, List<Long> nonces) {
    List<String> hashes =
        reference.hashesOf(loaded.pack().vectors().header(), nonces, list.datasetMib());
    return list.firstAbove(target, nonces, hashes);
  }
}
