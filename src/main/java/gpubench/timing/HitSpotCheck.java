package gpubench.timing;

import gpubench.device.Device;
import gpubench.gate.LowHashes;
import gpubench.hash.Reference;
import gpubench.kernel.FoundList;
import gpubench.kernel.HitTally;
import gpubench.kernel.Job;
import gpubench.kernel.LoadedPack;
import gpubench.pack.Vectors;
import gpubench.recipe.Result;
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
  private static final double MOST_EARLY_ENDS = 0.001;
  private static final int HITS_PER_READ = 32;

  private final FoundList list;
  private final LoadedPack loaded;
  private final int batch;
  private final BigInteger target;
  private final HitTally tally;
  private final RecentLaunches<Job> launches;
  private final List<Long> listed = new ArrayList<>();
  private @Nullable Job lastJob;
  private boolean noHashIsLow;
  private boolean anyRecomputed;

  HitSpotCheck(FoundList list, int batch, long launchNanos) {
    this.list = list;
    this.batch = batch;
    loaded = list.kernel().loaded;
    double hits = Math.max(LEAST_HITS_PER_LAUNCH, HITS_PER_SECOND * launchNanos / 1e9);
    // A hit would end the launch of a kernel that stops, with its nonces still credited.
    target = list.targetForHits(stops() ? 0 : hits, batch);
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
    Job last = lastJob;
    int chosen = 0;
    if (isFinal && fault.isEmpty() && last != null) {
      lastJob = null;
      if (list.layout().takesAnyTarget()) {
        Optional<Vectors.Warp> warp = chosenWarp(last);
        fault = warp.flatMap(this::missesItsLowest);
        chosen = warp.isPresent() ? 1 : 0;
      } else {
        LowHashes low =
            new LowHashes(
                list, loaded.vectors().at(list.datasetMib()), batch, LowHashes.Effort.BRIEF);
        fault = low.fault();
        chosen = low.proved();
        noHashIsLow = chosen == 0;
      }
    }
    Optional<String> onTheDevice = fault;
    Optional<Reference> reference = loaded.reference();
    int most =
        Math.min(
            HITS_PER_READ,
            reference.map(slow -> slow.hashesPerSecond(list.datasetMib())).orElse(0));
    List<Long> next = listed.subList(0, Math.min(most, listed.size()));
    List<Long> nonces = List.copyOf(next);
    next.clear();
    anyRecomputed |= !nonces.isEmpty();
    return new Evidence(
        nonces.size() + chosen,
        () -> onTheDevice.or(() -> reference.flatMap(judge -> aboveTarget(judge, nonces))));
  }

  @Override
  public Optional<String> gap() {
    if (stops()
        && batch * list.layout().shareThatMeets(target) > MOST_EARLY_ENDS
        && list.layout().fixedTarget() != null) {
      return Optional.of("the kernel stops at a hit, and its launches meet its fixed target");
    }
    return Optional.of("no known hash at this size is low enough for the kernel's list")
        .filter(_ -> noHashIsLow && !anyRecomputed);
  }

  @Override
  public void close() {
    launches.close();
  }

  private boolean stops() {
    return list.layout().whenFull() == Result.WhenFull.STOP;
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

  /** Returns a random warp of that launch by the reference, or else one of the vectors. */
  private Optional<Vectors.Warp> chosenWarp(Job job) {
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
