package gpubench.serve;

import gpubench.child.task.Bench;
import gpubench.child.task.BuildAndGate;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.NonceRange;
import gpubench.child.task.Open;
import gpubench.child.task.Task;
import gpubench.child.worker.Worker;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** The replaceable process that drives the worker's device, and the packs that are ready in it. */
public final class WorkerProcess implements AutoCloseable {
  private final DeviceInfo device;
  private final Pack first;
  private final Variant variant;
  private final Supplier<Bench> starter;
  private final Set<String> readySha256 = new HashSet<>();
  private Bench bench;
  private boolean adopted;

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
    worker().call(new StartPreparing(pack, variantOf(pack)));
  }

  /** Asks after the pack that was started last. */
  boolean isPrepared(Pack pack) {
    boolean prepared = worker().call(new IsPrepared());
    if (prepared) {
      readySha256.add(pack.sha256());
    }
    return prepared;
  }

  /** Says whether any other was ready. */
  boolean keepOnly(Collection<String> sha256) {
    readySha256.stream()
        .filter(ready -> !sha256.contains(ready))
        .forEach(ready -> worker().call(new Drop(ready)));
    return readySha256.retainAll(sha256);
  }

  NonceRange.Page scan(Pack pack, NonceRange range) {
    return worker().call(new Scan(pack.sha256(), range));
  }

  /** Starts afresh with only that pack, since a fault may ruin the context or the dataset. */
  void restart(Pack pack) {
    bench.close();
    bench = starter.get();
    bench.call(new Open(device));
    bench.call(new BuildAndGate(pack, variantOf(pack))).requirePassed(pack);
    adopt(pack);
    readySha256.retainAll(Set.of(pack.sha256()));
  }

  private Bench worker() {
    if (!adopted) {
      adopt(first);
    }
    return bench;
  }

  private void adopt(Pack pack) {
    bench.call(new Adopt(pack));
    adopted = true;
  }

  private Variant variantOf(Pack pack) {
    return pack.shapes().equals(first.shapes()) || pack.offers(device.features(), variant)
        ? variant
        : Variant.DEFAULT;
  }

  private record Adopt(Pack pack) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      Worker.of(context).adopt(pack);
    }
  }

  private record StartPreparing(Pack pack, Variant variant) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      Worker.of(context).startPreparing(pack, variant);
    }
  }

  private record IsPrepared() implements Task<Boolean> {

    @Override
    public Boolean run(DeviceContext context) {
      return Worker.of(context).isPrepared();
    }
  }

  private record Drop(String sha256) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      Worker.of(context).drop(sha256);
    }
  }

  private record Scan(String sha256, NonceRange range) implements Task<NonceRange.Page> {

    @Override
    public NonceRange.Page run(DeviceContext context) {
      return Worker.of(context).scan(sha256, range);
    }
  }
}
