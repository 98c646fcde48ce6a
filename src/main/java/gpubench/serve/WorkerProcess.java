package gpubench.serve;

import gpubench.bench.Bench;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.worker.Worker;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The process that drives the worker's device, and the packs that are ready in it. It can be
 * replaced by a new one.
 */
public final class WorkerProcess implements AutoCloseable {
  private final DeviceInfo device;
  private final Pack first;
  private final Variant variant;
  private final Supplier<Bench> starter;
  private final Set<String> readySha256 = new HashSet<>();
  private Bench bench;
  private @Nullable Worker worker;

  /** Takes a bench on which the pack has passed the gate in that variant. */
  public WorkerProcess(
      Bench bench, DeviceInfo device, Pack first, Variant variant, Supplier<Bench> starter) {
    this.bench = bench;
    this.device = device;
    this.first = first;
    this.variant = variant;
    this.starter = starter;
    readySha256.add(first.sha256());
  }

  /** Does now what the first job would otherwise wait for. */
  public void warmUp() {
    worker();
  }

  @Override
  public void close() {
    bench.close();
  }

  public DeviceInfo device() {
    return device;
  }

  Pack firstPack() {
    return first;
  }

  boolean isReady(String sha256) {
    return readySha256.contains(sha256);
  }

  void startPreparing(Pack pack) {
    worker().startPreparing(pack, variantOf(pack));
  }

  /** For the pack that was started last. */
  boolean isPrepared(Pack pack) {
    boolean prepared = worker().isPrepared();
    if (prepared) {
      readySha256.add(pack.sha256());
    }
    return prepared;
  }

  /** Says whether any other was ready. */
  boolean keepOnly(Collection<String> sha256) {
    readySha256.stream()
        .filter(ready -> !sha256.contains(ready))
        .forEach(ready -> worker().drop(ready));
    return readySha256.retainAll(sha256);
  }

  Worker.Page scan(Pack pack, Worker.Range range) {
    return worker().scan(pack.sha256(), range);
  }

  /**
   * After a fault, which may have ruined the context or the dataset. Only that pack is ready
   * afterwards.
   */
  void restart(Pack pack) {
    bench.close();
    bench = starter.get();
    bench.open(device);
    bench.gateAfresh(pack, variantOf(pack)).requirePassed(pack);
    adopt(pack);
    readySha256.retainAll(Set.of(pack.sha256()));
  }

  private Worker worker() {
    return worker != null ? worker : adopt(first);
  }

  private Worker adopt(Pack pack) {
    Worker started = bench.worker();
    started.adopt(pack);
    worker = started;
    return started;
  }

  private Variant variantOf(Pack pack) {
    return pack.shapes().equals(first.shapes()) || pack.offers(device.features(), variant)
        ? variant
        : Variant.DEFAULT;
  }
}
