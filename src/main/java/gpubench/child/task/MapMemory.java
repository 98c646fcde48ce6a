package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.probe.Probe;
import gpubench.results.MemoryMap;
import gpubench.results.Outcome;
import gpubench.system.error.OutOfMemoryException;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the probe alone at each of the {@code pending} points, and reports those measured so far.
 */
public record MapMemory(List<MemoryMap.Point> pending, boolean quick) implements Task<MemoryMap> {
  @Override
  public MemoryMap run(DeviceContext context) {
    List<MemoryMap.Point> points = new ArrayList<>();
    for (int width : MemoryMap.WIDTHS) {
      try (Probe probe = new Probe(context.device(), width)) {
        for (MemoryMap.Point point : pending) {
          if (point.readBytes() == width) {
            int mib = point.datasetMib();
            points.add(new MemoryMap.Point(mib, width, measure(probe, mib)));
            context.report(new MemoryMap(points));
          }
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
    } catch (OutOfMemoryException e) {
      return Outcome.ofSkipped(e.getMessage());
    }
  }
}
