package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.worker.Worker;
import gpubench.pack.Pack;
import gpubench.pack.Variant;

/** The tasks of {@code serve}. Each calls the child's {@link Worker}, which describes it. */
public final class WorkerTasks {
  private WorkerTasks() {}

  /** Ends the handle, since the worker knows its packs by their SHA-256 from here on. */
  public record Adopt(PackHandle pack) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      Worker.of(context).adopt(pack);
    }
  }

  public record StartPreparing(Pack pack, Variant variant) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      Worker.of(context).startPreparing(pack, variant);
    }
  }

  public record IsPrepared() implements Task<Boolean> {

    @Override
    public Boolean run(DeviceContext context) {
      return Worker.of(context).isPrepared();
    }
  }

  public record Drop(String sha256) implements Task.Action {

    @Override
    public void perform(DeviceContext context) {
      Worker.of(context).drop(sha256);
    }
  }

  public record Scan(String sha256, NonceRange range) implements Task<NonceRange.Page> {

    @Override
    public NonceRange.Page run(DeviceContext context) {
      return Worker.of(context).scan(sha256, range);
    }
  }
}
