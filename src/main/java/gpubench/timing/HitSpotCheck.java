package gpubench.timing;

import gpubench.device.Device;
import gpubench.gate.Gate;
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
 *
 * <p>A limited list shows too few hits for that count to reveal skipped nonces, and a kernel that
 * stops at a hit must be timed with none. {@link LowHashes} then checks launches of the timed size
 * after the timing, and the rate is marked unverified unless that check reaches its full power.
 */
final class HitSpotCheck implements SpotCheck {
  // No device notices this many, and half a second of them shows a shortfall of a tenth.
  private static final double HITS_PER_SECOND = 20_000;
  private static final double LEAST_HITS_PER_LAUNCH = 256;
  // A kernel that stops at a hit is timed with this chance of one in a launch. A target of 0 would
  // let it take a shortcut that no checked launch takes.
  private static final double EARLY_ENDS = 1e-4;
  private static final double MOST_EARLY_ENDS = 0.01;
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
    // A hit would end the launch of a kernel that stops, with its nonces still credited.
    target = list.targetForHits(stops() ? EARLY_ENDS : hits, batch);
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
    if (stops() && batch * list.layout().shareThatMeets(target) > MOST_EARLY_ENDS) {
      return Optional.of(
          "the kernel stops at a hit, and its launches meet its "
              + (list.layout().fixedTarget() != null ? "fixed" : "lowest")
              + " target");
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
