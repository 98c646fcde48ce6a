package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.Requirement;
import gpubench.run.step.RunOptions;
import gpubench.run.step.RunPlan;
import gpubench.run.step.Step;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The runs of a study, in the order in which they are measured. Points that share a dataset follow
 * each other, so that it is built once. Each run gets a copy of the study's {@link RunOptions}.
 */
public final class Schedule {

  /**
   * A point, with what is known about its run in advance.
   *
   * @param preview the run's plan, with a pack that has no vectors yet and so cannot be run
   * @param dataset the number of the first point that has the same dataset
   * @param refused whether the pack refuses the point's values. The preview then has the base pack.
   */
  record ScheduledPoint(GridPoint point, RunPlan preview, int dataset, boolean refused) {

    /** Returns the plan of the point's run, given its pack with vectors. */
    RunPlan plan(Pack pack) {
      return preview.options().planFor(pack);
    }

    /**
     * Returns the plan of the repeat, which runs the given variant of the kernel if there is one.
     */
    RunPlan repeat(Pack pack, Optional<String> variant) {
      return preview
          .options()
          .forTheRepeat(variant.flatMap(Variant::parse).orElse(null))
          .planFor(pack);
    }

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
  final List<Requirement> requirements;

  /** Fails on any option that a point's run would refuse. */
  public Schedule(StudyPlan plan, RunOptions options) {
    requirements =
        plan.require().stream()
            .map(limit -> Requirement.of(new Setting("--require", limit)))
            .toList();
    List<ScheduledPoint> all = new ArrayList<>();
    for (GridPoint point : GridPoint.allOf(plan)) {
      Optional<Pack> usable = point.preview();
      Pack preview = usable.orElse(point.base());
      int dataset = datasetOf(preview, all);
      // A memory map does not depend on the hash, so only the first point makes it.
      RunOptions own = point.optionsFrom(all.isEmpty() ? options : options.withoutMemoryMap());
      all.add(new ScheduledPoint(point, own.planFor(preview), dataset, usable.isEmpty()));
    }
    entries = all.stream().sorted(Comparator.comparingInt(ScheduledPoint::dataset)).toList();
    requirements.forEach(this::requireMeasurable);
  }

  /** Returns the number of an earlier point whose dataset the pack can use, or else its own. */
  private static int datasetOf(Pack pack, List<ScheduledPoint> earlierPoints) {
    for (ScheduledPoint earlier : earlierPoints) {
      boolean buildsIt = earlier.dataset == earlier.point.number();
      if (buildsIt && earlier.preview.pack().sharesDatasetWith(pack)) {
        return earlier.dataset;
      }
    }
    return earlierPoints.size() + 1;
  }

  /** Refuses a limit on a figure that no point will have, since no point could then meet it. */
  private void requireMeasurable(Requirement limit) {
    Stream<Pack> packs = entries.stream().map(entry -> entry.preview.pack());
    String lacking =
        switch (limit.figure()) {
          case VERIFY_MS ->
              packs.anyMatch(pack -> pack.algorithm().isPresent()) ? null : "a CPU reference";
          case INLINE_RATIO ->
              packs
                      .flatMap(pack -> pack.spec().recipes().values().stream())
                      .anyMatch(recipe -> recipe.roles().contains(Role.INLINE))
                  ? null
                  : "an inline kernel";
          case MEMORY_MIB -> null;
        };
    if (lacking != null) {
      throw Text.invalid(
          "--require", limit.toString(), "left out, since none of the packs has " + lacking);
    }
  }

  /** Returns the preview of every run, the repeat included. */
  public List<RunPlan> previews() {
    return Stream.concat(entries.stream().map(ScheduledPoint::preview), Stream.of(repeatPreview()))
        .toList();
  }

  RunPlan repeatPreview() {
    return entries.getFirst().repeat(entries.getFirst().preview.pack(), Optional.empty());
  }

  /** Estimates the length of a point's run, for the study's progress bar. */
  double seconds(ScheduledPoint entry, DeviceInfo device) {
    boolean isBaseline = entry.equals(entries.getFirst());
    return entry.preview.usualSeconds(device) + (isBaseline ? 0 : Step.USUAL_SECONDS_IN_TURNS);
  }
}
