package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.Probes.MapMemory;
import gpubench.device.DeviceInfo;
import gpubench.results.MemoryMap;
import gpubench.results.Outcome;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Measures random reads of every width at each of these sizes in MiB, with no hash. */
public record MemorySweep(List<Integer> sizes, boolean quick) {
  public static final double SECONDS_FOR_A_POINT = 1;

  // Each fault takes a new process, and a hang takes its timeout too.
  private static final int MOST_FAULTS_IN_A_ROW = 3;

  /** An automatic sweep goes up to a quarter of the device's memory. */
  public static MemorySweep of(SweepSizes sizes, DeviceInfo device, boolean quick) {
    int roomMib = (int) (device.memoryMib() / 4);
    List<Integer> automatic = SweepSizes.automatic(device.cacheKib(), roomMib);
    return new MemorySweep(sizes.isAutomatic() ? automatic : sizes.mib(), quick);
  }

  /**
   * Measures every point. A failure costs only its own point, unless it keeps recurring. It is
   * thrown if no point has figures in the end.
   */
  public MemoryMap measureOn(Bench bench, Progress progress, Consumer<MemoryMap> soFar) {
    List<MemoryMap.Point> all = new ArrayList<>();
    for (int width : MemoryMap.WIDTHS) {
      // The largest size goes first, so that one table serves all.
      sizes.reversed().forEach(mib -> all.add(new MemoryMap.Point(mib, width, Outcome.pending())));
    }
    Bench.Checkpoint checkpoint = bench.checkpoint();
    List<MemoryMap.Point> done = new ArrayList<>();
    BenchException latest = null;
    int faultsInARow = 0;
    while (done.size() < all.size()) {
      int before = done.size();
      Consumer<MemoryMap> keep =
          measured -> {
            done.subList(before, done.size()).clear();
            done.addAll(measured.points());
            soFar.accept(bySize(done));
          };
      try {
        keep.accept(bench.call(new MapMemory(all.subList(before, all.size()), quick), keep));
        break;
      } catch (BenchException e) {
        checkpoint.recoverFrom(e, progress);
        latest = e;
        faultsInARow = done.size() == before ? faultsInARow + 1 : 1;
        int end = faultsInARow < MOST_FAULTS_IN_A_ROW ? done.size() + 1 : all.size();
        Outcome<MemoryMap.Figures> skipped = Outcome.ofSkipped(e.getMessage());
        for (MemoryMap.Point lost : all.subList(done.size(), Math.min(end, all.size()))) {
          done.add(new MemoryMap.Point(lost.datasetMib(), lost.readBytes(), skipped));
        }
      }
    }
    if (latest != null && done.stream().allMatch(point -> point.outcome().value() == null)) {
      throw latest;
    }
    return bySize(done);
  }

  private static MemoryMap bySize(List<MemoryMap.Point> points) {
    return new MemoryMap(
        points.stream().sorted(Comparator.comparingInt(MemoryMap.Point::datasetMib)).toList());
  }
}
