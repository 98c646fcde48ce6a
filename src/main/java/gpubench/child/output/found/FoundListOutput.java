package gpubench.child.output.found;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.RangeSearch;
import gpubench.child.output.RangeSearch.Slice;
import gpubench.child.output.SpotCheck;
import gpubench.child.output.digests.HitSelector;
import gpubench.child.task.CompileTasks.FirstHash;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Hit;
import gpubench.child.task.NonceRange.Page;
import gpubench.child.task.SampleSize;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.results.GateResult;
import gpubench.system.error.BadInputException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The output of a kernel that lists only its hits. A list that takes any target and counts every
 * hit gets the same checks as digests do. Any other list is <em>limited</em>, and gets {@link
 * LowHashes}.
 */
public final class FoundListOutput implements KernelOutput {
  private static final double SHARE_OF_HITS_TO_COUNT = 1.0 / 8;
  private static final double LEAST_HITS_PER_SEARCH = 4;

  private final FoundList list;
  private final HashKernel kernel;
  private final ResultLayout.Found layout;
  private boolean anyVectorListed;

  // The hits of the worker's searches are tallied for as long as their header stays the same.
  private @Nullable HitTally searchTally;
  private String talliedHeader = "";
  private long lastTalliedNonce;

  public FoundListOutput(HashKernel kernel, ResultLayout.Found layout, int sizeMib) {
    this.kernel = kernel;
    this.layout = layout;
    list = new FoundList(kernel, layout, sizeMib);
  }

  @Override
  public HashKernel kernel() {
    return kernel;
  }

  @Override
  public int sizeMib() {
    return list.sizeMib();
  }

  @Override
  public VectorResult checkVectors(List<Vectors.Warp> warps, IntSupplier batch) {
    if (!layout.takesAnyTarget()) {
      return new LowHashes(list, warps, batch.getAsInt(), LowHashes.Effort.GATE).gateResult();
    }
    // A list that one group can overflow needs no whole batch for that.
    int group = kernel.wholeGroups(1);
    Optional<String> overflow =
        findOverflow(layout.slots(group) < group ? group : batch.getAsInt());
    if (overflow.isPresent()) {
      List<GateResult.Check> failed = List.of(GateResult.Check.of("list bound", overflow, ""));
      int total = KernelOutput.countHashes(warps);
      return new VectorResult(new GateResult(0, total, failed, Map.of()), false);
    }
    GateResult result = KernelOutput.super.checkVectors(warps, batch).result();
    if (!anyVectorListed) {
      String why =
          "no vector was seen in a list; the lower a vector's hash, the less its list overflows,"
              + " and 'pack vectors' stores 96 from a reference";
      result = result.withNotChecked("list entries", why);
    }
    return new VectorResult(result, false);
  }

  /**
   * Finds a kernel that writes past the end of its list, before an easy target could do harm. It
   * gives the kernel more hits than the list holds, in a buffer with room for the overflow.
   */
  private Optional<String> findOverflow(int batch) {
    int count = kernel.wholeGroups((int) Math.min(batch, layout.slots(kernel.wholeGroups(1)) + 1));
    long slots = layout.slots(count);
    if (slots >= count) {
      return Optional.empty();
    }
    Storage declared = kernel.loaded.recipe.buffer(ResultLayout.BUFFER).orElseThrow();
    Scope scope = kernel.prepare(sizeMib()).with(Variable.COUNT, count);
    long end = Math.ceilDiv(declared.bytes().size(scope), Integer.BYTES) * Integer.BYTES;
    // An overflow may overwrite the count with a nonce. So the nonces start at 0, and there is room
    // for twice as many entries.
    long room = 2L * count * layout.stride();
    Storage roomy = new Storage(declared.name(), Expression.of(end + room), declared.content(), 1);
    kernel.loaded.buffers.table(roomy, scope);
    Job job = new Job(kernel.pack().vectors().header(), 0, count, layout.easiestTarget());
    long counted = list.run(job).count();
    int[] pastTheEnd = list.list().read(end, (int) Math.min(room, 1 << 24) / Integer.BYTES);
    kernel.loaded.buffers.free(declared.name());
    boolean hitTheCount =
        layout.countAt() > layout.firstAt() && counted != count && counted >= slots;
    if (!hitTheCount && IntStream.of(pastTheEnd).allMatch(word -> word == 0)) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "the list overflowed: given %s hits, the kernel wrote past its capacity of %s; add"
                + " \"when_full\": \"overflow\" to found",
            count, slots));
  }

  @Override
  public WarpResult compare(Job around, Vectors.Warp known, boolean everyHash) {
    String lowest = Collections.min(known.hashes());
    Map<Integer, String> differences = new TreeMap<>();
    for (int place = 0; place < known.hashes().size(); place++) {
      String hash = known.hashes().get(place);
      if (everyHash || hash.equals(lowest)) {
        kernel.openDevice.working(
            "checking the vector of nonce "
                + Text.hex(known.nonce() + place)
                + ", "
                + (place + 1)
                + " of "
                + known.hashes().size()
                + " in its warp");
        Job job = around.withTarget(layout.target(hash));
        FoundList.Hits hits = list.run(job);
        anyVectorListed |= hits.has(known.nonce() + place);
        long nonce = known.nonce() + place;
        Optional<String> difference =
            list.checkHash(job, hits, nonce).or(() -> list.findWrongMix(hits, nonce, hash));
        if (difference.isPresent()) {
          differences.put(place, difference.get());
        }
      }
    }
    return new WarpResult(
        List.copyOf(differences.keySet()), differences.values().stream().findFirst());
  }

  /** Counts the hits at a target that every nonce meets, and at one that only some do. */
  @Override
  public Optional<String> findSkippedNonces(int batch) {
    Job job = kernel.newJob(batch).withTarget(layout.easiestTarget());
    FoundList.Hits hits = list.run(job);
    Optional<String> stray = FoundList.findStrayNonce(job, hits);
    if (stray.isPresent()) {
      return stray;
    }
    if (hits.count() > batch || hits.count() < batch - list.mostTies(job)) {
      return Optional.of(
          String.format(
              "all %s nonces meet the target, but the kernel counts %s; it must hash every nonce,"
                  + " and count on when its list is full unless found.when_full says otherwise",
              batch, hits.count()));
    }
    Job some = job.withTarget(list.targetFor(SHARE_OF_HITS_TO_COUNT));
    return new HitTally(list).add(some, list.run(some));
  }

  @Override
  public BigInteger easyTarget(int count) {
    return list.targetForHits(list.capacity(count) / 2.0, count);
  }

  @Override
  public String whyOnlyLeadingBytes() {
    int bits = Byte.SIZE * layout.hashBytes();
    return "a found list shows only whether the leading " + bits + " bits of a hash meet a target";
  }

  @Override
  public SpotCheck startSpotCheck(int batch, SampleSize size) {
    return new HitSpotCheck(this, list, batch, size);
  }

  @Override
  public List<String> hashes(String header, long firstNonce, int count) {
    if (layout.takesAnyTarget()) {
      int batch = kernel.batches.allowed(kernel.wholeGroups(ResultLayout.Found.MOST_READ + 1));
      Optional<String> overflow = findOverflow(batch);
      if (overflow.isPresent()) {
        throw new WrongResultsException(
            "%s cannot be searched, since %s.", kernel.title(), overflow.get());
      }
    }
    return LongStream.range(0, count).mapToObj(i -> list.hashOf(header, firstNonce + i)).toList();
  }

  @Override
  public Listing hitsOf(Job around, String target) {
    Job job = around.withTarget(layout.target(target));
    FoundList.Hits hits = list.run(job);
    Set<Long> listed = Set.copyOf(hits.nonces());
    return new Listing(
        hits.count(),
        listed,
        nonce -> hits.complete() && !listed.contains(nonce) && !list.hides(job, nonce));
  }

  @Override
  public FirstHash timeFirstHash(Job job, Vectors.Warp known) {
    long start = kernel.clock().nanos();
    if (layout.takesAnyTarget()) {
      Optional<String> fault = list.checkLowestHash(job, known);
      return new FirstHash(kernel.clock().millisSince(start), fault);
    }
    // A limited list takes many launches to check, so one launch is timed and the check follows.
    list.run(job.withTarget(list.targetForHits(0, job.count())));
    double millis = kernel.clock().millisSince(start);
    var low = new LowHashes(list, kernel.vectorsAt(sizeMib()), job.count(), LowHashes.Effort.BRIEF);
    String noneIsLow = "every vector, since none is low enough for its list";
    return new FirstHash(millis, low.lacksLowHashes() ? Optional.of(noneIsLow) : low.fault());
  }

  @Override
  public RangeSearch search(NonceRange range, HitSelector selector, boolean deviceIsShared) {
    return () -> searchPage(range);
  }

  /** Searches the beginning of the range, and takes the hits' hashes from the CPU reference. */
  private Page searchPage(NonceRange range) {
    int batch = kernel.batchSize(sizeMib());
    // A hard target gives too few hits to tell whether the kernel works, so it gets an easier one.
    double roomForHits = (double) list.capacity(batch) / RangeSearch.SAFETY_FACTOR;
    double leastHits = Math.min(LEAST_HITS_PER_SEARCH, roomForHits);
    BigInteger hardest = list.targetFor(leastHits / batch).subtract(BigInteger.ONE);
    BigInteger target = layout.target(range.target()).max(hardest);
    int group = kernel.wholeGroups(1);
    int size = (int) Math.max(group, Math.min(batch, roomForHits / layout.shareThatMeets(target)));
    // A target of all ones rules no nonce out, and would overflow a manifest's "target + 1".
    while (target.compareTo(layout.easiestTarget()) <= 0) {
      Slice slice = Slice.of(kernel, range, size);
      Job job = slice.job().withTarget(target);
      FoundList.Hits listed = list.run(job);
      failOn(tally(job, listed));
      if (listed.complete()) {
        return page(range, slice, listed.nonces().stream(), target);
      }
      if (size == group) {
        break;
      }
      size = Math.max(group, size / 2);
    }
    // Even the smallest launch has more hits than the list holds, so the reference hashes it all.
    Slice slice = Slice.of(kernel, range, group);
    Stream<Long> all = LongStream.range(0, slice.count()).mapToObj(i -> slice.first() + i);
    return page(range, slice, all, null);
  }

  /** Hashes the candidates on the CPU. If the kernel listed them, each must meet its target. */
  private Page page(
      NonceRange range, Slice slice, Stream<Long> candidates, @Nullable BigInteger kernelsTarget) {
    List<Long> nonces = candidates.filter(slice::contains).sorted(Long::compareUnsigned).toList();
    Optional<List<String>> answers = kernel.referenceHashes(range.header(), nonces, sizeMib());
    if (answers.isEmpty()) {
      String why = kernel.loaded.whyNoReference().orElseThrow();
      throw new BadInputException("a found list needs its reference to be served, but " + why);
    }
    List<String> hashes =
        answers.get().stream().map(hash -> hash.substring(0, range.target().length())).toList();
    if (kernelsTarget != null) {
      failOn(list.findFalseHit(kernelsTarget, nonces, hashes));
    }
    List<Hit> hits = new ArrayList<>();
    nonces.forEach(nonce -> hits.add(new Hit(nonce, hashes.get(hits.size()))));
    hits.removeIf(hit -> !hit.meets(range.target()));
    return new Page(hits, slice.last(), 0);
  }

  /** A client may repeat nonces, so only those beyond all earlier ones count. */
  private Optional<String> tally(Job job, FoundList.Hits hits) {
    if (searchTally == null || !job.header().equals(talliedHeader)) {
      talliedHeader = job.header();
      searchTally = new HitTally(list);
    } else if (Long.compareUnsigned(job.firstNonce(), lastTalliedNonce) <= 0) {
      return FoundList.findStrayNonce(job, hits);
    }
    lastTalliedNonce = job.firstNonce() + job.count() - 1;
    return searchTally.add(job, hits);
  }
}
