package gpubench.child.output.digests;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.RangeSearch;
import gpubench.child.output.SpotCheck;
import gpubench.child.task.CompileTasks.FirstHash;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Hit;
import gpubench.child.task.NonceRange.Page;
import gpubench.child.task.SampleSize;
import gpubench.device.Device;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Storage;
import gpubench.system.Words;
import gpubench.system.error.WrongResultsException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The output of a kernel that writes the hash of every nonce into a buffer. */
public record DigestOutput(HashKernel kernel, ResultLayout.Digest layout, int sizeMib)
    implements KernelOutput {
  private static final int RANDOM_WARPS_OF_A_BATCH = 6;
  private static final int LONGEST_USUAL_STRIDE = 1024;
  private static final int MOST_SPARE_BYTES = 16 << 20;

  /** The spare room keeps a kernel whose stride is longer than its manifest says from crashing. */
  @Override
  public void prepareSmallLaunches() {
    kernel.openDevice.output(roomForAnyStride(kernel.wholeGroups(1)));
    kernel.batches.runTheLeast(sizeMib);
  }

  /** Runs the job in a buffer with room for any usual stride, and returns all of that buffer. */
  public byte[] rawOutput(Job job) {
    long bytes = roomForAnyStride(job.count());
    Device.Buffer out = kernel.openDevice.poisonedOutput(bytes);
    kernel.launch(sizeMib, job).awaitNanos();
    return Words.bytes(out.read(0, (int) (bytes / Integer.BYTES)));
  }

  private long roomForAnyStride(int count) {
    return Math.max(
        bytesOf(count), Math.min(MOST_SPARE_BYTES, (long) count * LONGEST_USUAL_STRIDE));
  }

  @Override
  public WarpResult compare(Job job, Vectors.Warp known, boolean everyHash) {
    Device.Buffer out = poisonedOutput(job);
    kernel.launch(sizeMib, job).awaitNanos();
    List<String> actual = read(out, job.placeOf(known.start()), known);
    List<Integer> wrongPlaces = known.differences(actual).boxed().toList();
    return new WarpResult(wrongPlaces, known.firstDifference(actual));
  }

  /**
   * Warps from all over the batch must have the hashes that the same nonces get at the start of a
   * launch, where the vectors have proved the kernel.
   */
  @Override
  public Optional<String> findSkippedNonces(int batch) {
    Job job = kernel.newJob(batch);
    Device.Buffer out = poisonedOutput(job);
    kernel.launch(sizeMib, job).awaitNanos();
    SequencedMap<Long, List<String>> inBatch = new LinkedHashMap<>();
    for (int i = 0; i <= RANDOM_WARPS_OF_A_BATCH; i++) {
      int place = i == 0 ? batch - Reference.WARP : kernel.randomWarpIn(batch);
      inBatch.put(job.firstNonce() + place, read(out, place, Reference.WARP));
    }
    // With a different poison, a digest that neither launch writes shows as a difference too.
    out.fill(~OpenDevice.POISON);
    for (Map.Entry<Long, List<String>> warp : inBatch.entrySet()) {
      long nonce = warp.getKey();
      Job alone = kernel.smallestJobAround(job.header(), nonce);
      kernel.launch(sizeMib, alone).awaitNanos();
      List<String> expected = read(out, alone.placeOf(nonce), Reference.WARP);
      Optional<String> difference =
          new Vectors.Warp(job.header(), sizeMib, nonce, expected).firstDifference(warp.getValue());
      if (difference.isPresent()) {
        String where = " at " + job.placeOf(nonce) + " of " + batch;
        return Optional.of(difference.get() + where + "; check nonces_per_thread");
      }
    }
    return Optional.empty();
  }

  @Override
  public String whyOnlyLeadingBytes() {
    return "the kernel's digest has only " + layout.hashBytes() + " bytes";
  }

  /** Returns the strongest check that the pack allows at this size. */
  @Override
  public SpotCheck startSpotCheck(int batch, SampleSize size) {
    if (kernel.loaded.reference().isPresent()) {
      return new DigestSpotCheck.ByReference(this, batch, size);
    }
    return kernel.vectorsAt(sizeMib).isEmpty()
        ? new DigestSpotCheck(this, batch)
        : new DigestSpotCheck.ByVectors(this, batch);
  }

  @Override
  public List<String> hashes(String header, long firstNonce, int count) {
    // A nonce's hash may depend on its whole warp, so whole warps are hashed and the ends cut off.
    int skipped = (int) (firstNonce & (kernel.warp() - 1));
    int total = Math.ceilDiv(skipped + count, kernel.warp()) * kernel.warp();
    List<String> hashes = new ArrayList<>();
    LaunchSize.Slice hashSlice =
        (first, slice) -> {
          kernel.openDevice.working("hashing");
          long nanos = 0;
          // One launch is enough, unless the slice has the very last warp of nonces.
          while (hashes.size() < first + slice) {
            long start = firstNonce - skipped + hashes.size();
            int wanted = (int) (first + slice - hashes.size());
            Job job = kernel.jobAround(header, start, 0, kernel.wholeGroups(wanted));
            Device.Buffer out = poisonedOutput(job);
            nanos += kernel.launch(sizeMib, job).awaitNanos();
            int place = job.placeOf(start);
            hashes.addAll(read(out, place, Math.min(wanted, job.count() - place)));
          }
          return nanos;
        };
    LaunchSize.inSlices(total, largestLaunch(total), kernel.wholeGroups(1), hashSlice);
    return hashes.subList(skipped, skipped + count);
  }

  @Override
  public Listing hitsOf(Job job, String target) {
    List<String> hashes = hashes(job.header(), job.firstNonce(), job.count());
    Set<Long> hits =
        IntStream.range(0, job.count())
            .filter(
                place ->
                    hashes.get(place).compareTo(target.substring(0, 2 * layout.hashBytes())) <= 0)
            .mapToObj(place -> job.firstNonce() + place)
            .collect(Collectors.toSet());
    return new Listing(hits.size(), hits, nonce -> !hits.contains(nonce));
  }

  private int largestLaunch(int count) {
    // Searching for a batch size would take longer than a few slow hashes do.
    if (kernel.inFlight.isPresent() && count <= kernel.inFlight.get().atOnce(sizeMib)) {
      return count;
    }
    boolean memoryLimitsTheBatch =
        layout.placement() != null
            || kernel.loaded.recipe.buffers().stream().anyMatch(Storage::followsTheBatch);
    int largest = kernel.batches.allowed(LaunchSize.LARGEST);
    return memoryLimitsTheBatch ? kernel.batchSize(sizeMib) : largest;
  }

  @Override
  public FirstHash timeFirstHash(Job job, Vectors.Warp known) {
    Device.Buffer out = poisonedOutput(job);
    long start = kernel.clock().nanos();
    kernel.launch(sizeMib, job).awaitNanos();
    Optional<String> fault = known.firstDifference(read(out, job.placeOf(known.start()), known));
    return new FirstHash(kernel.clock().millisSince(start), fault);
  }

  @Override
  public RangeSearch search(NonceRange range, HitSelector selector, boolean deviceIsShared) {
    return selector.new Search(this, range, kernel.batchSize(sizeMib), deviceIsShared);
  }

  /** With the median of a warp of vectors as the target, exactly the lower half must be hits. */
  @Override
  public void checkSearch() {
    Vectors.Warp known = kernel.vectorsAt(sizeMib).getFirst();
    List<Hit> all = new ArrayList<>();
    for (String answer : known.hashes()) {
      String hash = answer.substring(0, 2 * kernel.pack().hashBytes());
      all.add(new Hit(known.nonce() + all.size(), hash));
    }
    String median = all.stream().map(Hit::hash).sorted().toList().get(all.size() / 2);
    var range = new NonceRange(known.header(), median, known.nonce(), all.getLast().nonce());
    try (HitSelector own = new HitSelector(kernel.openDevice)) {
      Page page = own.new Search(this, range, Reference.WARP, true).nextPage();
      if (!page.hits().equals(all.stream().filter(hit -> hit.meets(median)).toList())) {
        throw new WrongResultsException(
            "the device picks the wrong hits from the vectors of pack %s. Try the other lane or"
                + " another driver.",
            kernel.pack().name());
      }
    }
  }

  @Override
  public void warmUpSearch(HitSelector selector) {
    String header = kernel.pack().vectors().header();
    String target = "00".repeat(kernel.pack().hashBytes());
    var oneBatch = new NonceRange(header, target, 0, kernel.batchSize(sizeMib) - 1);
    search(oneBatch, selector, false).nextPage();
  }

  /** Returns the bytes that the digests of that many nonces take. */
  long bytesOf(int count) {
    return (long) count * layout.stride();
  }

  /** Reads that many digests as hex, from a place in the buffer on. They must be whole warps. */
  List<String> read(Device.Buffer buffer, int place, int count) {
    int[] words = buffer.read(bytesOf(place), (int) (bytesOf(count) / Integer.BYTES));
    return layout.hashes(Words.bytes(words));
  }

  /** Reads the digests of the known nonces, whose warp starts at that place in the buffer. */
  List<String> read(Device.Buffer buffer, int place, Vectors.Warp known) {
    int span = known.span(kernel.warp());
    return read(buffer, place, span).subList((int) (known.nonce() - known.start()), span);
  }

  private Device.Buffer poisonedOutput(Job job) {
    return kernel.openDevice.poisonedOutput(bytesOf(job.count()));
  }
}
