package gpubench.bench;

import gpubench.Failure;
import gpubench.Text;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.warpmix.Reference;
import java.util.Optional;
import java.util.OptionalLong;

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

  /** Recomputes the sample on the CPU, and fails with {@code WRONG_RESULTS} if it differs. */
  Bench.Rate checkedRate() {
    Pack pack = session.pack();
    Optional<String> difference =
        sample.firstDifference(session.reference(), pack.vectors().header(), datasetMib);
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
        WarpSample.WARPS * Reference.WARP,
        batches,
        batch,
        Text.hex(firstNonce.orElseThrow()));
  }

  @Override
  public void close() {
    sample.close();
  }

  private double mhashPerS(long nanos) {
    return batches * batch * 1e3 / Math.max(1, nanos);
  }
}
