package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Guarantee;
import gpubench.run.step.RunOptions;
import gpubench.run.step.RunPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The order of a study's runs, and their plans. Points over one dataset go next to each other. */
public final class Schedule {
  // A step's usual time allows for its set-up, but a CPU is slow to build a dataset.
  private static final double CPU_SECONDS_FOR_A_GIB = 10;

  /**
   * {@code sketch} is the plan with a pack that cannot run, and {@code dataset} numbers its tables.
   * Where the pack has {@code refused} the point's values, the sketch has the unchanged pack.
   */
  record Entry(Points.Point point, RunPlan sketch, int dataset, boolean first, boolean refused) {

    /** Spells the values as the point's pack has them, so that "1MiB" and "1024" are one value. */
    Map<String, String> asMeasured(Map<String, String> values) {
      Map<String, String> measured = new LinkedHashMap<>(values);
      if (!refused) {
        measured.replaceAll((name, text) -> Revision.valueOf(sketch.pack(), name).orElse(text));
      }
      return measured;
    }
  }

  final List<Entry> entries;
  private final RunOptions options;

  /** Fails on any option that a point's run would refuse. */
  public Schedule(StudyPlan plan, RunOptions options) {
    this.options = options;
    List<Entry> all = new ArrayList<>();
    for (Points.Point point : Points.of(plan)) {
      Optional<Pack> usable = point.usableSketch();
      Pack sketch = usable.orElse(point.base());
      int dataset =
          all.stream()
              .filter(
                  earlier ->
                      earlier.dataset == earlier.point.number()
                          && canShare(sketch)
                          && earlier.sketch.pack().sharesDatasetWith(sketch))
              .mapToInt(Entry::dataset)
              .findFirst()
              .orElse(point.number());
      all.add(
          new Entry(point, point(sketch, all.isEmpty()), dataset, all.isEmpty(), usable.isEmpty()));
    }
    entries = all.stream().sorted(Comparator.comparingInt(Entry::dataset)).toList();
  }

  /** Returns the plan of a point. Only the study's {@code first} point makes the memory map. */
  RunPlan point(Pack pack, boolean first) {
    return (first ? options : options.withoutMemoryMap()).planFor(pack);
  }

  /** Returns the plan of the repeat, which runs the given variant of the kernel if there is one. */
  RunPlan repeat(Pack pack, Optional<String> variant) {
    return options.forTheRepeat(variant.flatMap(Variant::parse).orElse(null)).planFor(pack);
  }

  public List<RunPlan> sketches() {
    return Stream.concat(entries.stream().map(Entry::sketch), Stream.of(repeatSketch())).toList();
  }

  RunPlan repeatSketch() {
    return repeat(entries.getFirst().sketch.pack(), Optional.empty());
  }

  /** Whether it has a dataset that another run could take over. */
  static boolean canShare(Pack pack) {
    return pack.guarantees(Guarantee.SEPARATE_DATASET);
  }

  static double seconds(RunPlan plan, DeviceInfo device) {
    return (device.kind() == DeviceInfo.Kind.CPU
            ? CPU_SECONDS_FOR_A_GIB * plan.datasetMib() / 1024
            : 0)
        + plan.rawSeconds()
        + plan.otherSeconds()
        + (plan.tuning().honest().search() ? plan.tuning().seconds(device) : 0);
  }
}
