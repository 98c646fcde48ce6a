package gpubench.child.output.digests;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.output.SpotCheck;
import gpubench.device.Device;
import java.util.Optional;

/**
 * Shows that the timed batches write their digests. That is all that can be checked at a size where
 * no hash is known. The subclasses also check the digests' values.
 */
class DigestSpotCheck implements SpotCheck {
  final DigestOutput output;
  final HashKernel kernel;
  final int batch;
  private final WriteCheck writeCheck;
  private final long warmUpNanos;

  DigestSpotCheck(DigestOutput output, int batch) {
    this.output = output;
    this.batch = batch;
    kernel = output.kernel();
    writeCheck = new WriteCheck(kernel.openDevice);
    warmUpNanos = kernel.launch(output.sizeMib(), kernel.newJob(batch)).awaitNanos();
  }

  /** Chooses the nonces of the next batch. */
  Job nextJob() {
    return kernel.newJob(batch);
  }

  /** Queues the copying of a sample behind the job. Returns the kernel that copies it, if any. */
  Device.Launch keepSample(Job job) {
    return Device.Launch.NONE;
  }

  Evidence readSample(boolean isFinal) {
    return new Evidence(0, Optional::empty);
  }

  /** Returns the buffer that the batches write their digests to. */
  final Device.Buffer digests() {
    return kernel.openDevice.output(output.bytesOf(batch));
  }

  @Override
  public final long warmUpNanos() {
    return warmUpNanos;
  }

  @Override
  public final QueuedBatch launch() {
    Job job = nextJob();
    Device.Launch hashing = writeCheck.launch(output, job, digests());
    Device.Launch keeping = keepSample(job);
    return new QueuedBatch(job, hashing, () -> writeCheck.takeNanos() + keeping.awaitNanos());
  }

  @Override
  public final Evidence read(boolean isFinal) {
    output.failOn(writeCheck.fault());
    return readSample(isFinal);
  }

  @Override
  public void close() {
    writeCheck.close();
  }
}
