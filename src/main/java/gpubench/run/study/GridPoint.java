package gpubench.run.study;

import gpubench.pack.Pack;
import gpubench.pack.Revision;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One point of a study's grid: a pack, with one value of each varied parameter that it has. For
 * example, {@code study argon2 scrypt --vary passes=1,2} has three points, since scrypt has no such
 * parameter.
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

  /** A grid's corner may be out of range, but each value and each pack must work at some point. */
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
    for (Map.Entry<String, BenchException> refusal : refusals.entrySet()) {
      if (!usable.contains(refusal.getKey())) {
        String cause = refusal.getValue().getMessage().replaceFirst("^--set ", "");
        throw refusal
            .getValue()
            .withMessage("no point can have " + Text.oneLine(refusal.getKey()) + ": " + cause);
      }
    }
  }

  private static void requireKnown(String flag, String name, List<Pack> packs) {
    Set<String> known = new LinkedHashSet<>();
    packs.forEach(pack -> known.addAll(Revision.settable(pack)));
    if (!known.contains(name)) {
      throw Text.invalid(
          flag,
          name,
          known.isEmpty()
              ? "left out, since these packs have no parameters"
              : "a parameter of one of the packs: " + String.join(", ", known));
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
          "the study would have %s points, and the limit is %s. Give --vary fewer values, or split"
              + " the study.",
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
