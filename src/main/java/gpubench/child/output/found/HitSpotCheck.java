package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.SpotCheck;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks the timed batches of a kernel with a found list. They get a target that many nonces meet,
 * and must count as many hits as it predicts. If there is a CPU reference, it recomputes the hits.
 *
 * <p>A limited list shows too few hits for the count to reveal skipped nonces, and a kernel that
 * stops at a hit must be timed with none. {@link LowHashes} then checks launches of the timed size
 * after the timing, and the rate is marked unverified unless that check reaches its full power.
 */
final class HitSpotCheck implements SpotCheck {
  // 20,000 hits a second do not slow the device, and reveal within 0.5 s that 10% of the nonces
  // were skipped.
  private static final double HITS_PER_SECOND = 20_000;
  private static final double LEAST_HITS_PER_LAUNCH = 256;
  // A second of launches reads far more than a device cache holds, so repeating them gains nothing.
  private static final long NANOS_OF_HITLESS_JOBS = 1_000_000_000;
  private static final int MOST_HITLESS_JOBS = 4096;
  private static final int MOST_HITS_IN_A_ROW = 16;
  // The thorough check takes about as long as this many launches. A step gets it if that is at most
  // 20 times the step's own length, or at most 10 s.
  private static final int LAUNCHES_OF_A_THOROUGH_CHECK = 300;
  private static final int LEAST_LAUNCHES_TIMED = LAUNCHES_OF_A_THOROUGH_CHECK / 20;
  private static final long ALWAYS_AFFORDABLE_NANOS = 10_000_000_000L;
  private static final int HITS_PER_READ = 32;

  private final KernelOutput output;
  private final FoundList list;
  private final HashKernel kernel;
  private final int batch;
  private final long launchNanos;
  private final boolean isATrial;
  private final boolean stopsAtAHit;
  private final BigInteger target;
  private final HitTally tally;
  private final RecentLaunches<Job> launches;
  private final List<Long> toRecompute = new ArrayList<>();
  private final List<Job> hitlessJobs = new ArrayList<>();
  private long launchesTimed;
  private Optional<String> whySkipsMayHide = Optional.of("the step has not ended");
  private @Nullable Job lastJob;
  private boolean noHashIsLow;
  private boolean anyRecomputed;

  HitSpotCheck(KernelOutput output, FoundList list, int batch, SampleSize size) {
    this.output = output;
    this.list = list;
    this.batch = batch;
    kernel = list.kernel();
    launchNanos = kernel.launch(list.sizeMib(), kernel.newJob(batch)).awaitNanos();
    isATrial = size.equals(SampleSize.LEAST);
    stopsAtAHit = list.layout().whenFull() == ResultLayout.WhenFull.STOP;
    double hits = Math.max(LEAST_HITS_PER_LAUNCH, HITS_PER_SECOND * launchNanos / 1e9);
    target = stopsAtAHit ? list.targetForRareHits(batch) : list.targetForHits(hits, batch);
    tally = new HitTally(list);
    launches = new RecentLaunches<>(kernel.openDevice, list.copyBytes(batch));
    if (stopsAtAHit) {
      findHitlessJobs(isATrial ? 0 : NANOS_OF_HITLESS_JOBS);
    }
  }

  /**
   * A hit would end the launch of a kernel that stops, with all its nonces still credited. An
   * unreachable target would avoid that, but the kernel might do less work there than at the target
   * at which it is checked. So it is timed at the checked target, on jobs that are known to have no
   * hit.
   */
  private void findHitlessJobs(long nanos) {
    long wanted = Math.clamp(nanos / Math.max(1, launchNanos), 2, MOST_HITLESS_JOBS);
    int hitsInARow = 0;
    while (hitlessJobs.size() < wanted && hitsInARow < MOST_HITS_IN_A_ROW) {
      Job job = kernel.newJob(batch).withTarget(target);
      if (list.run(job).count() == 0) {
        hitlessJobs.add(job);
        hitsInARow = 0;
      } else {
        hitsInARow++;
      }
    }
  }

  @Override
  public long warmUpNanos() {
    return launchNanos;
  }

  @Override
  public QueuedBatch launch() {
    Job job =
        hitlessJobs.isEmpty()
            ? kernel.newJob(batch).withTarget(target)
            : hitlessJobs.get((int) (launchesTimed % hitlessJobs.size()));
    Device.Launch hashing = kernel.launch(list.sizeMib(), job);
    list.copyTo(launches.buffer, launches.add(job), job);
    lastJob = job;
    launchesTimed++;
    return new QueuedBatch(job, hashing, Device.Launch.NONE);
  }

  @Override
  public Evidence read(boolean isFinal) {
    Optional<String> fault = countNewLaunches();
    Job last = lastJob;
    int proved = 0;
    if (isFinal && fault.isEmpty() && last != null) {
      lastJob = null;
      if (list.layout().takesAnyTarget()) {
        Optional<Vectors.Warp> warp = knownWarp(last);
        fault = warp.flatMap(this::checkInABatch);
        if (!isATrial) {
          // The timed size and batch may not be the gated ones, so two checks are repeated.
          fault =
              fault.or(output::firstWrongAtUngatedSize).or(() -> output.findSkippedNonces(batch));
        }
        proved = warp.isPresent() ? 1 : 0;
      } else {
        LowHashes low = checkLimitedList();
        fault = low.fault();
        proved = low.proved();
        noHashIsLow = proved == 0;
      }
    }
    Optional<String> foundOnTheDevice = fault;
    Reference reference = kernel.loaded.reference().orElse(null);
    if (reference == null) {
      return new Evidence(proved, () -> foundOnTheDevice);
    }
    int most = Math.min(HITS_PER_READ, reference.hashesPerSecond(list.sizeMib()));
    List<Long> next = toRecompute.subList(0, Math.min(most, toRecompute.size()));
    List<Long> nonces = List.copyOf(next);
    next.clear();
    anyRecomputed |= !nonces.isEmpty();
    return new Evidence(
        nonces.size() + proved, () -> foundOnTheDevice.or(() -> recompute(reference, nonces)));
  }

  @Override
  public Optional<String> whyUnverified() {
    if (stopsAtAHit && hitlessJobs.isEmpty()) {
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
    launches.buffer.close();
  }

  private Optional<String> countNewLaunches() {
    List<RecentLaunches.Slot<Job>> unread = launches.takeUnread();
    if (unread.isEmpty()) {
      return Optional.empty();
    }
    toRecompute.clear();
    for (RecentLaunches.Slot<Job> slot : unread) {
      Job job = slot.launch();
      FoundList.Hits hits = list.readCopy(launches.buffer, slot.offset(), job);
      if (hitlessJobs.isEmpty()) {
        Optional<String> fault = tally.add(job, hits);
        if (fault.isPresent()) {
          return fault;
        }
      } else if (hits.count() > 0) {
        String launch = "the launch from nonce " + Text.hex(job.firstNonce());
        String hit = " has a hit that the same launch did not have before";
        return Optional.of(launch + hit + ", so the kernel is not deterministic");
      }
      toRecompute.addAll(hits.nonces());
    }
    Collections.shuffle(toRecompute, kernel.openDevice.random);
    return Optional.empty();
  }

  /** Returns a random warp of the job as the reference hashes it, or else one of the vectors. */
  private Optional<Vectors.Warp> knownWarp(Job job) {
    long nonce = job.firstNonce() + kernel.randomWarpIn(batch);
    Vectors.Warp blank = new Vectors.Warp(job.header(), list.sizeMib(), nonce, List.of());
    Optional<Vectors.Warp> computed = kernel.loaded.withReference(blank::computedBy);
    List<Vectors.Warp> vectors = kernel.vectorsAt(list.sizeMib());
    return computed.isPresent() || vectors.isEmpty()
        ? computed
        : Optional.of(kernel.openDevice.pickAtRandom(vectors));
  }

  /** Checks the warp's lowest hash at a random place, with two more full launches. */
  private Optional<String> checkInABatch(Vectors.Warp warp) {
    Job job = kernel.jobAround(warp.header(), warp.start(), kernel.randomWarpIn(batch), batch);
    return list.checkLowestHash(job, warp);
  }

  private LowHashes checkLimitedList() {
    boolean affordable =
        launchesTimed >= LEAST_LAUNCHES_TIMED
            || LAUNCHES_OF_A_THOROUGH_CHECK * launchNanos <= ALWAYS_AFFORDABLE_NANOS;
    boolean thorough = affordable && !isATrial && !tally.rulesOutAnySkips();
    LowHashes.Effort effort = thorough ? LowHashes.Effort.THOROUGH : LowHashes.Effort.BRIEF;
    LowHashes low = new LowHashes(list, kernel.vectorsAt(list.sizeMib()), batch, effort);
    String tooShort =
        "the step was too short for the full check, which needs %s batches"
            .formatted(LEAST_LAUNCHES_TIMED);
    whySkipsMayHide = thorough ? low.whyNotThorough() : Optional.of(tooShort);
    return low;
  }

  private Optional<String> recompute(Reference reference, List<Long> nonces) {
    String header = kernel.pack().vectors().header();
    return list.findFalseHit(target, nonces, reference.hashesOf(header, nonces, list.sizeMib()));
  }
}
