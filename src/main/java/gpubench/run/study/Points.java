package gpubench.run.study;

import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A study's points: each pack at every combination of the values that apply to it. */
public final class Points {
  public static final int MOST_POINTS = 256;

  /**
   * {@code title} tells its pack from the others. {@code varied} has its place in the grid and
   * {@code set} the values of --set that apply to it, both as the user wrote them.
   */
  public record Point(
      int number, String title, Pack base, Map<String, String> varied, Map<String, String> set) {

    public List<Setting> assignments() {
      List<Setting> assignments = new ArrayList<>();
      set.forEach((name, value) -> assignments.add(new Setting("--set", name + "=" + value)));
      varied.forEach((name, value) -> assignments.add(new Setting("--vary", name + "=" + value)));
      return assignments;
    }

    /** Returns its pack with no usable vectors, or fails if the pack refuses those values. */
    public Pack sketch() {
      return Revision.previewWithoutVectors(base, assignments());
    }

    /** Returns empty if the pack refuses the values. It does so again in the point's turn. */
    public Optional<Pack> usableSketch() {
      try {
        return Optional.of(sketch());
      } catch (BenchException _) {
        return Optional.empty();
      }
    }
  }

  private Points() {}

  /** Refuses a parameter that no pack has, a value that no point accepts, and too many points. */
  public static List<Point> of(StudyPlan plan) {
    List<Pack> packs = plan.packs().stream().map(StudyPlan.Source::unchanged).toList();
    plan.set().keySet().forEach(name -> requireKnown("--set", name, packs));
    plan.vary().keySet().forEach(name -> requireKnown("--vary", name, packs));
    double count =
        packs.stream()
            .mapToDouble(
                pack ->
                    axes(plan, pack).values().stream()
                        .mapToDouble(List::size)
                        .reduce(1, (a, b) -> a * b))
            .sum();
    if (count > MOST_POINTS) {
      throw new BadInputException(
          "the study would have %s points, and the limit is %s. Give --vary fewer values, or split"
              + " the study.",
          Text.exact(count), MOST_POINTS);
    }
    List<Point> points = new ArrayList<>();
    Set<String> titles = new HashSet<>();
    for (Pack pack : packs) {
      String title = Text.unused(pack.name(), titles);
      Map<String, String> set = new LinkedHashMap<>(plan.set());
      set.keySet().retainAll(Revision.settable(pack));
      for (Map<String, String> varied : combinations(axes(plan, pack))) {
        points.add(new Point(points.size() + 1, title, pack, varied, set));
      }
    }
    requireEachValueUsable(points);
    return points;
  }

  /**
   * Only some corners of a grid may be out of range. Those points fail later, and cost no other.
   */
  private static void requireEachValueUsable(List<Point> points) {
    Map<String, BenchException> refused = new LinkedHashMap<>();
    Set<String> usable = new HashSet<>();
    for (Point point : points) {
      List<String> uses =
          Stream.concat(
                  point.varied.entrySet().stream().map(Object::toString),
                  Stream.of("pack " + point.title))
              .toList();
      try {
        point.sketch();
        usable.addAll(uses);
      } catch (BenchException e) {
        uses.forEach(use -> refused.putIfAbsent(use, e));
      }
    }
    refused.forEach(
        (use, error) -> {
          if (!usable.contains(use)) {
            throw error.withMessage(
                "no point can have "
                    + Text.oneLine(use)
                    + ": "
                    + error.getMessage().replaceFirst("^--set ", ""));
          }
        });
  }

  private static void requireKnown(String flag, String name, List<Pack> packs) {
    List<String> known =
        packs.stream().flatMap(pack -> Revision.settable(pack).stream()).distinct().toList();
    if (!known.contains(name)) {
      throw Text.invalid(
          flag,
          name,
          known.isEmpty()
              ? "left out, since these packs have no parameters"
              : "a parameter of one of the packs: " + String.join(", ", known));
    }
  }

  private static Map<String, List<String>> axes(StudyPlan plan, Pack pack) {
    Map<String, List<String>> axes = new LinkedHashMap<>(plan.vary());
    axes.keySet().retainAll(Revision.settable(pack));
    return axes;
  }

  private static List<Map<String, String>> combinations(Map<String, List<String>> axes) {
    List<Map<String, String>> all = List.of(Map.of());
    for (Map.Entry<String, List<String>> axis : axes.entrySet()) {
      all =
          all.stream()
              .flatMap(
                  earlier ->
                      axis.getValue().stream()
                          .map(
                              value -> {
                                Map<String, String> longer = new LinkedHashMap<>(earlier);
                                longer.put(axis.getKey(), value);
                                return longer;
                              }))
              .toList();
    }
    return all;
  }
}
