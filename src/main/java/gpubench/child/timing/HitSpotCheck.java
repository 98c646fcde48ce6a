package gpubench.child.timing;

import gpubench.child.gate.Gate;
import gpubench.child.gate.LowHashes;
import gpubench.child.kernel.FoundList;
import gpubench.child.kernel.HitTally;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.text.Text;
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
 *
 * <p>A limited list shows too few hits for that count to reveal skipped nonces, and a kernel that
 * stops at a hit must be timed with none. {@link LowHashes} then checks launches of the timed size
 * after the timing, and the rate is marked unverified unless that check reaches its full power.
 */
final class HitSpotCheck implements SpotCheck {
  // No device notices this many, and half a second of them shows a shortfall of a tenth.
  private static final double HITS_PER_SECOND = 20_000;
  private static final double LEAST_HITS_PER_LAUNCH = 256;
  // A second of launches reads far more than any cache holds, so repeating them gains nothing.
  private static final long NANOS_OF_HITLESS_JOBS = 1_000_000_000;
  private static final int MOST_HITLESS_JOBS = 4096;
  private static final int MOST_HITS_IN_A_ROW = 16;

  // The thorough check takes about as long as this many launches. A step gets it if that is at most
  // 20 times the step's own length, or at most 10 s.
  private static final int LAUNCHES_OF_A_THOROUGH_CHECK = 300;
  private static final int LEAST_LAUNCHES_TIMED = LAUNCHES_OF_A_THOROUGH_CHECK / 20;
  private static final long ALWAYS_AFFORDABLE_NANOS = 10_000_000_000L;
  private static final int HITS_PER_READ = 32;

  private final FoundList list;
  private final LoadedPack loaded;
  private final int batch;
  private final BigInteger target;
  private final HitTally tally;
  private final RecentLaunches<Job> launches;
  private final List<Long> listed = new ArrayList<>();
  private final List<Job> hitlessJobs = new ArrayList<>();
  private final long launchNanos;
  private final boolean isATrial;
  private long launchesTimed;
  private Optional<String> whySkipsMayHide = Optional.of("the step has not ended");
  private @Nullable Job lastJob;
  private boolean noHashIsLow;
  private boolean anyRecomputed;

  HitSpotCheck(FoundList list, int batch, long launchNanos, SampleSize size) {
    this.launchNanos = launchNanos;
    isATrial = size.equals(SampleSize.LEAST);
    this.list = list;
    this.batch = batch;
    loaded = list.kernel().loaded;
    double hits = Math.max(LEAST_HITS_PER_LAUNCH, HITS_PER_SECOND * launchNanos / 1e9);
    target = stops() ? list.targetForRareHits(batch) : list.targetForHits(hits, batch);
    tally = new HitTally(loaded);
    launches = new RecentLaunches<>(loaded.openDevice(), list.copyBytes(batch));
    if (stops()) {
      findHitlessJobs(isATrial ? 0 : NANOS_OF_HITLESS_JOBS);
    }
  }

  /**
   * A hit would end the launch of a kernel that stops, with all its nonces still credited. An
   * unreachable target would avoid that, but the kernel might do other work there than at the
   * target at which it is checked. So it is timed at that target, on launches that are known to
   * have no hit.
   */
  private void findHitlessJobs(long nanos) {
    long wanted = Math.clamp(nanos / Math.max(1, launchNanos), 2, MOST_HITLESS_JOBS);
    int hitsInARow = 0;
    while (hitlessJobs.size() < wanted && hitsInARow < MOST_HITS_IN_A_ROW) {
      Job job = newJob();
      if (list.run(job).count() == 0) {
        hitlessJobs.add(job);
        hitsInARow = 0;
      } else {
        hitsInARow++;
      }
    }
  }

  private Job newJob() {
    return list.kernel().newJob(batch).withTarget(target);
  }

  @Override
  public Job nextJob() {
    return hitlessJobs.isEmpty()
        ? newJob()
        : hitlessJobs.get((int) (launchesTimed % hitlessJobs.size()));
  }

  @Override
  public Device.Launch offer(Job job) {
    list.copyTo(launches.buffer(), launches.add(job), job);
    lastJob = job;
    launchesTimed++;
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
        fault = warp.flatMap(this::missesItsLowest).or(this::wrongVectorOrSkippedNonces);
        chosen = warp.isPresent() ? 1 : 0;
      } else {
        LowHashes low = checkLimitedList();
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
    if (stops() && hitlessJobs.isEmpty()) {
      return Optional.of("the kernel stops at a hit, and its launches meet its fixed target");
    }
    if (noHashIsLow && !anyRecomputed) {
      return Optional.of("no known hash at this size is low enough for the kernel's list");
    }
    if (list.layout().takesAnyTarget() || tally.rulesOutAnySkips()) {
      return Optional.empty();
    }
    return whySkipsMayHide.map(why -> "the kernel's list could hide skipped nonces, since " + why);
  }

  @Override
  public void close() {
    launches.close();
  }

  private LowHashes checkLimitedList() {
    boolean affordable =
        launchesTimed >= LEAST_LAUNCHES_TIMED
            || LAUNCHES_OF_A_THOROUGH_CHECK * launchNanos <= ALWAYS_AFFORDABLE_NANOS;
    boolean thorough = affordable && !isATrial && !tally.rulesOutAnySkips();
    LowHashes low =
        new LowHashes(
            list,
            loaded.vectors().at(list.datasetMib()),
            batch,
            thorough ? LowHashes.Effort.THOROUGH : LowHashes.Effort.BRIEF);
    whySkipsMayHide =
        thorough
            ? low.gap()
            : Optional.of(
                "the step was too short for the full check, which needs "
                    + LEAST_LAUNCHES_TIMED
                    + " batches");
    return low;
  }

  /** Repeats two of the gate's checks, since the timed size and batch may not be the gated ones. */
  private Optional<String> wrongVectorOrSkippedNonces() {
    if (isATrial) {
      return Optional.empty();
    }
    return Gate.firstWrongVectorAt(list.kernel(), list.datasetMib())
        .or(() -> list.skippedNonces(list.kernel().newJob(batch)));
  }

  private boolean stops() {
    return list.layout().whenFull() == ResultLayout.WhenFull.STOP;
  }

  private Optional<String> countNewLaunches() {
    List<RecentLaunches.Slot<Job>> unread = launches.takeUnread();
    if (unread.isEmpty()) {
      return Optional.empty();
    }
    listed.clear();
    for (RecentLaunches.Slot<Job> slot : unread) {
      FoundList.Hits hits = list.readCopy(launches.buffer(), slot.offset(), slot.launch());
      Optional<String> fault = faultIn(slot.launch(), hits);
      if (fault.isPresent()) {
        return fault;
      }
      loaded.reference().ifPresent(_ -> listed.addAll(hits.nonces()));
    }
    Collections.shuffle(listed, loaded.openDevice().random());
    return Optional.empty();
  }

  private Optional<String> faultIn(Job job, FoundList.Hits hits) {
    if (hitlessJobs.isEmpty()) {
      return tally.add(list, job, hits);
    }
    return hits.count() == 0
        ? Optional.empty()
        : Optional.of(
            "the launch from nonce "
                + Text.hex(job.firstNonce())
                + " has a hit that the same launch did not have before, so the kernel is not"
                + " deterministic");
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
