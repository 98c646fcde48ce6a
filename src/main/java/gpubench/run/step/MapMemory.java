package gpubench.run.step;

import gpubench.child.probe.Probe;
import gpubench.child.task.Bench;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.Recovery;
import gpubench.child.task.Task;
import gpubench.device.DeviceInfo;
import gpubench.results.MemoryMap;
import gpubench.results.Outcome;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs the probe alone at every width and size, and reports the points so far after each. It goes
 * on after the {@code earlier} points, which a process that was lost has measured.
 */
public record MapMemory(List<Integer> sizes, boolean quick, List<MemoryMap.Point> earlier)
    implements Task<MemoryMap> {
  public static final double SECONDS_FOR_A_POINT = 1;

  // Each fault takes a new process, and a hang takes its timeout too.
  private static final int MOST_FAULTS_IN_A_ROW = 3;

  /** An automatic sweep goes up to a quarter of the device's memory. */
  public static MapMemory of(Sizes sizes, DeviceInfo device, boolean quick) {
    return new MapMemory(
        sizes.isAutomatic()
            ? Sizes.automatic(device.cacheKib(), (int) (device.memoryMib() / 4))
            : sizes.mib(),
        quick,
        List.of());
  }

  /**
   * Measures every point. A failure costs only its own point, unless it keeps recurring. It is
   * thrown if no point has figures in the end.
   */
  public MemoryMap measureOn(Bench bench, Progress progress, Consumer<MemoryMap> soFar) {
    Recovery recovery = new Recovery(bench, progress);
    List<MemoryMap.Point> points = new ArrayList<>(earlier);
    Consumer<MemoryMap> keep =
        map -> {
          points.clear();
          points.addAll(map.points());
          soFar.accept(map);
        };
    BenchException latest = null;
    int faultsInARow = 0;
    while (!pendingAfter(points).isEmpty()) {
      int before = points.size();
      try {
        keep.accept(bench.call(new MapMemory(sizes, quick, List.copyOf(points)), keep));
        break;
      } catch (BenchException e) {
        recovery.recoverFrom(e);
        latest = e;
        faultsInARow = points.size() == before ? faultsInARow + 1 : 1;
        int lost = faultsInARow < MOST_FAULTS_IN_A_ROW ? 1 : Integer.MAX_VALUE;
        for (MemoryMap.Point point : pendingAfter(points).stream().limit(lost).toList()) {
          add(points, point, Outcome.ofSkipped(e.getMessage()));
        }
      }
    }
    if (latest != null && points.stream().allMatch(point -> point.outcome().value() == null)) {
      throw latest;
    }
    return new MemoryMap(points);
  }

  @Override
  public MemoryMap run(DeviceContext context) {
    List<MemoryMap.Point> points = new ArrayList<>(earlier);
    for (int width : MemoryMap.WIDTHS) {
      try (Probe probe = new Probe(context.device(), width)) {
        for (MemoryMap.Point point : pendingAfter(points)) {
          if (point.readBytes() == width) {
            add(points, point, measure(probe, point.datasetMib()));
            context.report(new MemoryMap(points));
          }
        }
      }
    }
    return new MemoryMap(points);
  }

  /** Returns the points that are left, in the order in which they are measured. */
  private List<MemoryMap.Point> pendingAfter(List<MemoryMap.Point> done) {
    List<MemoryMap.Point> all = new ArrayList<>();
    for (int width : MemoryMap.WIDTHS) {
      // The largest goes first, so that one table serves all.
      sizes.reversed().forEach(mib -> all.add(new MemoryMap.Point(mib, width, Outcome.pending())));
    }
    return all.subList(done.size(), all.size());
  }

  private static void add(
      List<MemoryMap.Point> points, MemoryMap.Point place, Outcome<MemoryMap.Figures> outcome) {
    points.add(new MemoryMap.Point(place.datasetMib(), place.readBytes(), outcome));
    points.sort(Comparator.comparingInt(MemoryMap.Point::datasetMib));
  }

  private Outcome<MemoryMap.Figures> measure(Probe probe, int mib) {
    if (mib > Probe.MAX_TABLE_MIB) {
      return Outcome.ofSkipped("the probe reads at most " + Probe.MAX_TABLE_MIB + " MiB");
    }
    try {
      return Outcome.of(probe.alone(mib, quick ? 1 : 24));
    } catch (OutOfMemoryException e) {
      return Outcome.ofSkipped(e.getMessage());
    }
  }
}
