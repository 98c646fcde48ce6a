package gpubench.child.task;

import static java.util.Objects.requireNonNull;

import gpubench.child.DeviceContext;
import gpubench.child.probe.Probe;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.MemoryKind;
import gpubench.results.MemoryMap;
import gpubench.results.Outcome;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.UnavailableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The device's probes, which keep what their searches have found from one step to the next. */
public final class Probes implements DeviceContext.Kept {
  /** The trials in each round of a thorough search on a CPU. */
  public static final int MOST_TRIALS = 120;

  private final Map<Integer, Probe> byReadBytes = new HashMap<>();

  /** Searches for the probe's fastest kernel at one size, and measures the streaming bandwidth. */
  public record SearchProbe(PackHandle pack, int datasetMib, int trials)
      implements Task.Action, Task.PackSetup {
    @Override
    public void perform(DeviceContext context) {
      probeFor(pack, context).search(context.loaded(pack), datasetMib, trials);
    }
  }

  /** Returns the reason if the pack's hash can have no ceiling. The parent may call this too. */
  public static Optional<String> whyNone(Pack pack, Lane.Name lane) {
    if (pack.spec().reads() == null) {
      return Optional.of("the pack does not say what a hash reads");
    }
    if (pack.recipe(lane).memory() == MemoryKind.UNSIZED) {
      return Optional.of("the pack needs a dataset for the probe to read");
    }
    return Optional.empty();
  }

  static Probe probeFor(PackHandle handle, DeviceContext context) {
    Pack pack = context.loaded(handle).pack;
    Optional<String> whyNone = whyNone(pack, context.deviceInfo().lane());
    if (whyNone.isPresent()) {
      throw new UnavailableException(whyNone.get());
    }
    Algorithm.Reads reads = requireNonNull(pack.spec().reads());
    Map<Integer, Probe> probes = of(context).byReadBytes;
    return probes.computeIfAbsent(reads.bytes(), bytes -> new Probe(context.device(), bytes));
  }

  /** Frees the probes' own tables and the memory of the pack's rounds, after a step. */
  public static void freeTables(DeviceContext context, PackHandle pack) {
    context.loaded(pack).buffers.freeRounds();
    of(context).byReadBytes.values().forEach(Probe::freeOwnTable);
  }

  @Override
  public void close() {
    byReadBytes.values().forEach(Probe::close);
  }

  private static Probes of(DeviceContext context) {
    return context.kept(Probes.class, Probes::new);
  }

  /** Runs the probe alone at each {@code pending} point, and reports those measured so far. */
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
}
