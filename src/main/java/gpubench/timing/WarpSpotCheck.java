package gpubench.timing;

import gpubench.device.Device;
import gpubench.hash.Reference;
import gpubench.kernel.HashKernel;
import gpubench.kernel.Job;
import gpubench.kernel.LaunchSize;
import gpubench.pack.Vectors;
import java.util.BitSet;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Keeps a fixed number of random warps from the launches, for the CPU reference to recompute. */
final class WarpSpotCheck implements SpotCheck {
  private static final int WARPS = LaunchSize.SMALLEST / Reference.WARP;
  private static final int LAST_EVERY = 4;
  private static final int OWNED = WARPS - WARPS / LAST_EVERY;

  private final HashKernel kernel;
  private final int datasetMib;
  private final int batch;
  private final long warpBytes;
  private final RandomGenerator random;
  private final Device.Buffer kept;
  private final long[] nonces = new long[WARPS];
  private final BitSet unread = new BitSet(WARPS);
  private long launches;

  WarpSpotCheck(HashKernel kernel, int datasetMib, int batch) {
    this.kernel = kernel;
    this.datasetMib = datasetMib;
    this.batch = batch;
    warpBytes = (long) Reference.WARP * kernel.digest().stride();
    random = kernel.loaded.openDevice().random();
    kept = kernel.loaded.openDevice().allocate("sample buffer", WARPS * warpBytes);
  }

  @Override
  public Job nextJob() {
    return kernel.newJob(batch);
  }

  /**
   * Each of the first launches gets a slot for sure, so that a short step has every launch checked.
   * After that, every launch so far is as likely as any other to be in the sample.
   */
  @Override
  public void offer(Job job) {
    launches++;
    for (int slot = 0; slot < WARPS; slot++) {
      int owner = slot % LAST_EVERY == 0 ? 0 : slot - slot / LAST_EVERY;
      boolean open = launches < owner || launches > OWNED || owner == 0;
      if (launches == owner || (open && random.nextLong(launches) == 0)) {
        keep(slot, job);
      }
    }
  }

  /** Gives the last launch some slots for sure, since a fault that sets in late shows there. */
  @Override
  public void offerLast(Job job) {
    for (int slot = 0; slot < WARPS; slot += LAST_EVERY) {
      keep(slot, job);
    }
  }

  /** Gives the warps that no earlier read gave, and in the end all. */
  @Override
  public Evidence read(boolean isFinal) {
    List<String> hashes = kernel.read(kept, 0, WARPS * Reference.WARP);
    List<Vectors.Warp> warps =
        IntStream.range(0, WARPS)
            .filter(slot -> isFinal || unread.get(slot))
            .mapToObj(
                slot ->
                    new Vectors.Warp(
                        kernel.loaded.pack().vectors().header(),
                        datasetMib,
                        nonces[slot],
                        hashes.subList(slot * Reference.WARP, (slot + 1) * Reference.WARP)))
            .toList();
    int newHashes = unread.cardinality() * Reference.WARP;
    unread.clear();
    Reference reference = kernel.loaded.reference().orElseThrow();
    return new Evidence(
        newHashes,
        () ->
            warps.parallelStream()
                .flatMap(warp -> warp.computedBy(reference).firstDifference(warp.hashes()).stream())
                .findFirst());
  }

  @Override
  public void close() {
    kept.close();
  }

  // Each slot draws from its own part of the batch, so that no warp is counted twice.
  private void keep(int slot, Job job) {
    long warps = batch / Reference.WARP;
    long warp = random.nextLong(slot * warps / WARPS, (slot + 1) * warps / WARPS);
    unread.set(slot);
    nonces[slot] = job.firstNonce() + warp * Reference.WARP;
    kernel.output(batch).copyTo(warp * warpBytes, kept, slot * warpBytes, warpBytes);
  }
}
