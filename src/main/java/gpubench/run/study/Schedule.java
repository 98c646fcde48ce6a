package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.run.step.RunOptions;
import gpubench.run.step.RunPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * The runs of a study, in the order in which they are measured. Points that share a dataset follow
 * each other, so that it is built once. Each run gets a copy of the study's {@link RunOptions}.
 */
public final class Schedule {
  // A step's usual time allows for its set-up, but a CPU is slow to build a dataset.
  private static final double CPU_SECONDS_FOR_A_GIB = 10;

  /**
   * A point, with what is known about its run in advance.
   *
   * @param preview the run's plan, with a pack that has no vectors yet and so cannot be run
   * @param dataset the number of the first point that has the same dataset
   * @param first whether it is the first point of the study
   * @param refused whether the pack refuses the point's values. The preview then has the base pack.
   */
  record ScheduledPoint(
      GridPoint point, RunPlan preview, int dataset, boolean first, boolean refused) {

    /** Spells the values as the point's pack has them, so that "1MiB" and "1024" are one value. */
    Map<String, String> asMeasured(Map<String, String> values) {
      Map<String, String> measured = new LinkedHashMap<>(values);
      if (!refused) {
        measured.replaceAll((name, text) -> Revision.valueOf(preview.pack(), name).orElse(text));
      }
      return measured;
    }
  }

  final List<ScheduledPoint> entries;
  private final RunOptions options;

  /** Fails on any option that a point's run would refuse. */
  public Schedule(StudyPlan plan, RunOptions options) {
    this.options = options;
    List<ScheduledPoint> all = new ArrayList<>();
    for (GridPoint point : GridPoint.allOf(plan)) {
      Optional<Pack> usable = point.preview();
      Pack preview = usable.orElse(point.base());
      int dataset = datasetOf(preview, all).orElse(point.number());
      all.add(
          new ScheduledPoint(
              point, point(preview, all.isEmpty()), dataset, all.isEmpty(), usable.isEmpty()));
    }
    entries = all.stream().sorted(Comparator.comparingInt(ScheduledPoint::dataset)).toList();
  }

  /** Returns the number of an earlier point's dataset that this pack can use too. */
  private static OptionalInt datasetOf(Pack pack, List<ScheduledPoint> earlierPoints) {
    for (ScheduledPoint earlier : earlierPoints) {
      boolean buildsIt = earlier.dataset == earlier.point.number();
      if (buildsIt && canShare(pack) && earlier.preview.pack().sharesDatasetWith(pack)) {
        return OptionalInt.of(earlier.dataset);
      }
    }
    return OptionalInt.empty();
  }

  /** Returns the plan of a point. Only the study's {@code first} point makes the memory map. */
  RunPlan point(Pack pack, boolean first) {
    return (first ? options : options.withoutMemoryMap()).planFor(pack);
  }

  /** Returns the plan of the repeat, which runs the given variant of the kernel if there is one. */
  RunPlan repeat(Pack pack, Optional<String> variant) {
    return options.forTheRepeat(variant.flatMap(Variant::parse).orElse(null)).planFor(pack);
  }

  /** Returns the preview of every run, the repeat included. */
  public List<RunPlan> previews() {
    return Stream.concat(entries.stream().map(ScheduledPoint::preview), Stream.of(repeatPreview()))
        .toList();
  }

  RunPlan repeatPreview() {
    return repeat(entries.getFirst().preview.pack(), Optional.empty());
  }

  /** Whether the pack has a dataset that another run could take over. */
  static boolean canShare(Pack pack) {
    return pack.guarantees(Guarantee.SEPARATE_DATASET);
  }

  /** Estimates the length of a run, for the study's progress bar. */
  static double seconds(RunPlan plan, DeviceInfo device) {
    double building =
        device.kind() == DeviceInfo.Kind.CPU ? CPU_SECONDS_FOR_A_GIB * plan.datasetMib() / 1024 : 0;
    double tuning = plan.tuning().honest().search() ? plan.tuning().seconds(device) : 0;
    return building + tuning + plan.rawSeconds() + plan.otherSeconds();
  }
}
