package gpubench.bench;

import gpubench.Progress;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.warpmix.Reference;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One pack on one device: its programs, its tables and its CPU reference. */
final class Session implements AutoCloseable {
  private record Sizing(Pack.Unit unit, int datasetMib) {}

  private final Workspace workspace;
  private final Pack pack;
  private final Pack.Shape shape;
  private final Tables tables;
  private final Map<Pack.Unit, PackProgram> programs = new EnumMap<>(Pack.Unit.class);
  private final Map<Sizing, Integer> batchSizes = new HashMap<>();
  private @Nullable CompletableFuture<Reference> reference;

  Session(Workspace workspace, Pack pack, @Nullable String shapeName) {
    this.workspace = workspace;
    this.pack = pack;
    shape = pack.shapeFor(workspace.device().info().features(), shapeName);
    tables = new Tables(workspace, pack.parameters(), () -> program(Pack.Unit.FILL));
  }

  Workspace workspace() {
    return workspace;
  }

  Pack pack() {
    return pack;
  }

  Tables tables() {
    return tables;
  }

  PackProgram program(Pack.Unit unit) {
    return programs.computeIfAbsent(
        unit,
        _ ->
            new PackProgram(
                workspace.device(),
                workspace.watchdog(),
                pack,
                unit,
                shape,
                PackProgram.HASH_ENTRY));
  }

  /** Builds the dataset while the host builds the reference's cache. */
  void reserve(int datasetMib) {
    var _ = startReference();
    tables.dataset(datasetMib);
  }

  Reference reference() {
    CompletableFuture<Reference> building = startReference();
    while (!building.thenApply(_ -> true).completeOnTimeout(false, 1, TimeUnit.SECONDS).join()) {
      workspace.progress().working(Progress.Activity.of("building the CPU reference"));
    }
    return building.join();
  }

  /** Queues one launch. The gate and the timed steps both launch through here. */
  Device.Launch launch(
      Pack.Unit unit,
      int datasetMib,
      Device.Buffer out,
      String header,
      long firstNonce,
      int count) {
    return program(unit).hash(out, tables.readBy(unit, datasetMib), header, firstNonce, count);
  }

  /** Hashes new nonces, waits, and gives the time by device events. */
  long runUntimed(Pack.Unit unit, int datasetMib, int count) {
    workspace.progress().working(Progress.Activity.of("warming up"));
    return launch(
            unit,
            datasetMib,
            workspace.output(count),
            pack.vectors().header(),
            workspace.newNonces(count),
            count)
        .awaitNanos();
  }

  int batchSize(Pack.Unit unit, int datasetMib) {
    return batchSizes.computeIfAbsent(
        new Sizing(unit, datasetMib),
        _ -> LaunchSize.settle(count -> runUntimed(unit, datasetMib, count)));
  }

  @Override
  public void close() {
    tables.close();
    programs.values().forEach(PackProgram::close);
  }

  private CompletableFuture<Reference> startReference() {
    if (reference == null) {
      reference = CompletableFuture.supplyAsync(() -> new Reference(pack.parameters()));
    }
    return reference;
  }
}
