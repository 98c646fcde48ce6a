package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.run.step.RunOptions;
import gpubench.run.step.RunPlan;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
   * @param refused whether the pack refuses the point's values. The preview then has the base pack.
   */
  record ScheduledPoint(GridPoint point, RunPlan preview, int dataset, boolean refused) {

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
      int dataset = datasetOf(preview, all);
      all.add(new ScheduledPoint(point, point(preview, all.isEmpty()), dataset, usable.isEmpty()));
    }
    entries = all.stream().sorted(Comparator.comparingInt(ScheduledPoint::dataset)).toList();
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

  /** Estimates the length of a run, for the study's progress bar. */
  static double seconds(RunPlan plan, DeviceInfo device) {
    double building =
        device.kind() == DeviceInfo.Kind.CPU ? CPU_SECONDS_FOR_A_GIB * plan.datasetMib() / 1024 : 0;
    double tuning = plan.tuning().honest().search() ? plan.tuning().seconds(device) : 0;
    return building + tuning + plan.rawSeconds() + plan.otherSeconds();
  }

  /**
   * One point of a study's grid: a pack, with one value of each varied parameter that it has. For
   * example, {@code study argon2 scrypt --vary passes=1,2} has three points, since scrypt has no
   * such parameter.
   *
   * @param number counts the points from 1
   * @param title the pack's name, made unique among the study's packs
   * @param base the pack before any value is applied
   * @param varied the point's values of --vary, as the user wrote them
   * @param set the values of --set that apply to the pack, as the user wrote them
   */
  public record GridPoint(
      int number, String title, Pack base, Map<String, String> varied, Map<String, String> set) {
    public static final int MOST_POINTS = 256;

    /** Refuses a parameter that no pack has, a value that no point accepts, and too many points. */
    public static List<GridPoint> allOf(StudyPlan plan) {
      List<Pack> packs = plan.packs().stream().map(StudyPlan.Source::unchanged).toList();
      plan.set().keySet().forEach(name -> requireKnown("--set", name, packs));
      plan.vary().keySet().forEach(name -> requireKnown("--vary", name, packs));
      requireFewEnough(plan, packs);

      List<GridPoint> points = new ArrayList<>();
      Set<String> titles = new HashSet<>();
      for (Pack pack : packs) {
        String title = Text.unused(pack.name(), titles);
        Map<String, String> set = applyingTo(pack, plan.set());
        for (Map<String, String> varied : combinations(applyingTo(pack, plan.vary()))) {
          points.add(new GridPoint(points.size() + 1, title, pack, varied, set));
        }
      }
      requireEachValueUsable(points);
      return points;
    }

    public List<Setting> assignments() {
      List<Setting> assignments = new ArrayList<>();
      set.forEach((name, value) -> assignments.add(new Setting("--set", name + "=" + value)));
      varied.forEach((name, value) -> assignments.add(new Setting("--vary", name + "=" + value)));
      return assignments;
    }

    /**
     * Returns the point's pack without its vectors, which are slow to compute. Returns empty if the
     * pack refuses the values, and the point will then fail when its turn comes.
     */
    public Optional<Pack> preview() {
      try {
        return Optional.of(Revision.previewWithoutVectors(base, assignments()));
      } catch (BenchException _) {
        return Optional.empty();
      }
    }

    /**
     * A grid's corner may be out of range, but each value and each pack must work at some point.
     */
    private static void requireEachValueUsable(List<GridPoint> points) {
      Map<String, BenchException> refusals = new LinkedHashMap<>();
      Set<String> usable = new HashSet<>();
      for (GridPoint point : points) {
        List<String> ingredients = new ArrayList<>();
        point.varied.forEach((name, value) -> ingredients.add(name + "=" + value));
        ingredients.add("pack " + point.title);
        try {
          Revision.previewWithoutVectors(point.base, point.assignments());
          usable.addAll(ingredients);
        } catch (BenchException e) {
          ingredients.forEach(ingredient -> refusals.putIfAbsent(ingredient, e));
        }
      }
      refusals.keySet().removeAll(usable);
      refusals.forEach(
          (ingredient, refusal) -> {
            String cause = refusal.getMessage().replaceFirst("^--set ", "");
            throw refusal.withMessage(
                "no point can have " + Text.oneLine(ingredient) + ": " + cause);
          });
    }

    private static void requireKnown(String flag, String name, List<Pack> packs) {
      Set<String> known = new LinkedHashSet<>();
      packs.forEach(pack -> known.addAll(Revision.settable(pack)));
      if (!known.contains(name)) {
        String wanted = "a parameter of one of the packs: " + String.join(", ", known);
        throw Text.invalid(
            flag,
            name,
            known.isEmpty() ? "left out, since these packs have no parameters" : wanted);
      }
    }

    private static void requireFewEnough(StudyPlan plan, List<Pack> packs) {
      double count = 0;
      for (Pack pack : packs) {
        Collection<List<String>> axes = applyingTo(pack, plan.vary()).values();
        count += axes.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
      }
      if (count > MOST_POINTS) {
        throw new BadInputException(
            "the study would have %s points, and the limit is %s. Give --vary fewer values, or"
                + " split the study.",
            Text.exact(count), MOST_POINTS);
      }
    }

    /** Returns only the entries whose key is a parameter of the pack. */
    private static <T> Map<String, T> applyingTo(Pack pack, Map<String, T> byParameter) {
      Map<String, T> applying = new LinkedHashMap<>(byParameter);
      applying.keySet().retainAll(Revision.settable(pack));
      return applying;
    }

    private static List<Map<String, String>> combinations(Map<String, List<String>> axes) {
      List<Map<String, String>> combinations = List.of(Map.of());
      for (Map.Entry<String, List<String>> axis : axes.entrySet()) {
        List<Map<String, String>> extended = new ArrayList<>();
        for (Map<String, String> earlier : combinations) {
          for (String value : axis.getValue()) {
            extended.add(new LinkedHashMap<>(earlier));
            extended.getLast().put(axis.getKey(), value);
          }
        }
        combinations = extended;
      }
      return combinations;
    }
  }
}
