package gpubench.step;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.DeviceInfo;
import gpubench.probe.Probe;
import gpubench.result.MemoryMap;
import gpubench.result.Outcome;
import gpubench.task.DeviceContext;
import gpubench.task.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Runs the probe alone at every width and size, and reports the points so far after each. */
public record MapMemory(List<Integer> sizes, boolean quick) implements Task<MemoryMap> {
  public static final double SECONDS_FOR_A_POINT = 1;

  /** An automatic sweep goes up to a quarter of the device's memory. */
  public static MapMemory of(Sizes sizes, DeviceInfo device, boolean quick) {
    return new MapMemory(
        sizes.isAutomatic()
            ? Sizes.automatic(device.cacheKib(), (int) (device.memoryMib() / 4))
            : sizes.mib(),
        quick);
  }

  @Override
  public MemoryMap run(DeviceContext context) {
    List<MemoryMap.Point> points = new ArrayList<>();
    for (int width : MemoryMap.WIDTHS) {
      try (Probe probe = new Probe(context.device(), width)) {
        // The largest goes first, so that one table serves all.
        for (int mib : sizes.reversed()) {
          points.add(new MemoryMap.Point(mib, width, measure(probe, mib)));
          points.sort(Comparator.comparingInt(MemoryMap.Point::datasetMib));
          context.report(new MemoryMap(points));
        }
      }
    }
    return new MemoryMap(points);
  }

  private Outcome<MemoryMap.Figures> measure(Probe probe, int mib) {
    if (mib > Probe.MAX_TABLE_MIB) {
      return Outcome.ofSkipped("the probe reads at most " + Probe.MAX_TABLE_MIB + " MiB");
    }
    try {
      return Outcome.of(probe.alone(mib, quick ? 1 : 24));
    } catch (BenchException e) {
      if (e.failure() != Failure.OUT_OF_MEMORY) {
        throw e;
      }
      return Outcome.ofSkipped(e.getMessage());
    }
  }
}
