package gpubench.bench;

import gpubench.Progress;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import java.util.HashMap;
import java.util.Map;

/** One variant of a pack's honest or inline kernel, compiled and loaded. */
final class HashKernel implements AutoCloseable {
  final Session session;
  final Pack.Unit unit;
  final Shape shape;
  final PackProgram program;
  private final Map<Integer, Integer> batchByDatasetMib = new HashMap<>();

  HashKernel(Session session, Pack.Unit unit, Shape shape) {
    this.session = session;
    this.unit = unit;
    this.shape = shape;
    program = session.compile(unit, shape);
  }

  /** Queues one launch. The gate and the timed steps both launch through here. */
  Device.Launch launch(
      int datasetMib, Device.Buffer out, String header, long firstNonce, int count) {
    PackProgram.Table table = session.tables().readBy(unit, datasetMib);
    session.workspace().device().setL2FetchBytes(shape.l2FetchBytes());
    return program.hash(out, table, header, firstNonce, count);
  }

  /** Hashes new nonces, waits, and gives the time by device events. */
  long runUntimed(int datasetMib, int count) {
    Workspace workspace = session.workspace();
    workspace.progress().working(Progress.Activity.of("warming up"));
    return launch(
            datasetMib,
            workspace.output(count),
            session.pack().vectors().header(),
            workspace.newNonces(count),
            count)
        .awaitNanos();
  }

  int batchSize(int datasetMib) {
    return batchByDatasetMib.computeIfAbsent(
        datasetMib, _ -> LaunchSize.settle(count -> runUntimed(datasetMib, count)));
  }

  @Override
  public void close() {
    program.close();
  }
}
