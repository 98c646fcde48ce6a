package gpubench.bench;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Text;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.warpmix.Reference;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** The timed launches of one kernel at one dataset size. */
final class Series implements AutoCloseable {
  private final Session session;
  private final Pack.Unit unit;
  private final int datasetMib;
  private final int batch;
  private final WarpSample sample;
  private OptionalLong firstNonce = OptionalLong.empty();
  private long lastNonce;
  private long batches;
  private long eventNanos;
  private long wallNanos;
  private int sampledWarps;
  private CompletableFuture<Void> interimCheck = CompletableFuture.completedFuture(null);

  /** Sizes the batch and warms the device up. */
  Series(Gate.Verified kernel, int datasetMib) {
    session = kernel.session;
    unit = kernel.unit;
    this.datasetMib = datasetMib;
    batch = session.batchSize(unit, datasetMib);
    session.runUntimed(unit, datasetMib, batch);
    sample = new WarpSample(session.workspace());
  }

  Device.Launch launch() {
    Device.Buffer out = session.workspace().output(batch);
    long nonce = session.workspace().newNonces(batch);
    if (firstNonce.isEmpty()) {
      firstNonce = OptionalLong.of(nonce);
    }
    Device.Launch launch =
        session.launch(unit, datasetMib, out, session.pack().vectors().header(), nonce, batch);
    sample.offer(out, nonce, batch);
    lastNonce = nonce;
    return launch;
  }

  /** For the series that launched last, whose hashes are still in the output buffer. */
  void sampleLastLaunch() {
    sample.offerLast(session.workspace().output(batch), lastNonce, batch);
  }

  void count(long launchEventNanos, long launchWallNanos) {
    batches++;
    eventNanos += launchEventNanos;
    wallNanos += launchWallNanos;
  }

  double provisionalMhashPerS() {
    return mhashPerS(eventNanos);
  }

  /**
   * Takes the figures so far, with no launch in flight, and hands them over once another thread has
   * checked their hashes. A wrong hash fails the next call, or {@link #checkedRate}.
   */
  void checkInBackground(Consumer<Bench.Rate> soFar) {
    awaitInterimCheck();
    sampleLastLaunch();
    List<Vectors.Warp> warps = readSample(false);
    Bench.Rate rate = rate(0);
    Reference reference = session.reference();
    interimCheck =
        CompletableFuture.runAsync(
            () -> {
              requireRight(warps, reference);
              soFar.accept(rate);
            });
  }

  /**
   * Checks the sample and the stored tables, and fails with {@code WRONG_RESULTS} if either
   * differs.
   */
  Bench.Rate checkedRate() {
    awaitInterimCheck();
    requireRight(readSample(true), session.reference());
    // The inline kernel reads only the cache, which the honest series beside it covers.
    return rate(
        unit == Pack.Unit.HONEST
            ? new MemoryCheck(session, datasetMib).requireIntact("after timing")
            : 0);
  }

  @Override
  public void close() {
    sample.close();
  }

  private List<Vectors.Warp> readSample(boolean all) {
    sampledWarps += sample.unreadWarps();
    return sample.read(all);
  }

  private void awaitInterimCheck() {
    try {
      interimCheck.join();
    } catch (CompletionException e) {
      throw BenchException.from(requireNonNull(e.getCause()));
    }
  }

  private void requireRight(List<Vectors.Warp> warps, Reference reference) {
    Pack pack = session.pack();
    Optional<String> difference =
        warps.stream()
            .flatMap(
                warp ->
                    new Vectors.Warp(
                            warp.nonce(),
                            reference.hashWarp(pack.vectors().header(), warp.nonce(), datasetMib))
                        .firstDifference(warp.hashes()).stream())
            .findFirst();
    if (difference.isPresent()) {
      throw Failure.WRONG_RESULTS.error(
          "spot check: FAIL for "
              + PackProgram.title(pack, unit)
              + " at "
              + datasetMib
              + " MiB ("
              + difference.get()
              + "). It passed the vectors, so suspect an edit to the kernel, or the card's memory"
              + " and clocks.");
    }
  }

  private Bench.Rate rate(long checkedWords) {
    if (eventNanos <= 0) {
      throw Failure.STOPPED.error(
          "the device's events report no time, so there is no rate. Try the other lane or a newer"
              + " driver.");
    }
    return new Bench.Rate(
        datasetMib,
        batches * batch,
        eventNanos / 1e9,
        mhashPerS(eventNanos),
        mhashPerS(wallNanos),
        sampledWarps * Reference.WARP,
        checkedWords,
        batches,
        batch,
        Text.hex(firstNonce.orElseThrow()));
  }

  private double mhashPerS(long nanos) {
    return batches * batch * 1e3 / Math.max(1, nanos);
  }
}
