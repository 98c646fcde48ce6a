package gpubench.run.study;

import gpubench.device.CompilerName;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.results.StudyPoint;
import gpubench.run.step.RunOptions;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * One point of a study's grid: a pack, with one value of each varied parameter that it has. For
 * example, {@code study argon2 scrypt --vary passes=1,2} has three points, since scrypt has no such
 * parameter.
 *
 * <p>Most values change a parameter of the pack, and so its hash. The others are <i>kernel
 * settings</i>, which change only how the hash is computed: a tuning setting, a macro, or the
 * compiler.
 *
 * @param number counts the points from 1
 * @param title the pack's name, made unique among the study's packs
 * @param base the pack before any value is applied
 * @param named the values in the suffix of the pack's name, as the user wrote them
 * @param varied the point's values of --vary, likewise
 * @param set the values of --set that apply to the pack, likewise
 */
public record GridPoint(
    int number,
    String title,
    Pack base,
    Map<String, String> named,
    Map<String, String> varied,
    Map<String, String> set) {
  public static final int MOST_POINTS = 256;

  /** Refuses a name that no pack has, a value that no point accepts, and too many points. */
  public static List<GridPoint> allOf(StudyPlan plan) {
    List<Pack> packs = plan.packs().stream().map(StudyPlan.Source::unchanged).toList();
    plan.set().keySet().forEach(name -> requireKnown("--set", name, packs, false));
    plan.vary().keySet().forEach(name -> requireKnown("--vary", name, packs, true));
    requireFewEnough(plan, packs);

    List<GridPoint> points = new ArrayList<>();
    List<String> titles = titles(plan, packs);
    for (int i = 0; i < packs.size(); i++) {
      Pack pack = packs.get(i);
      Map<String, String> named = plan.packs().get(i).values();
      for (String name : named.keySet()) {
        requireKnown("a name after " + pack.name() + ":", name, List.of(pack), true);
      }
      Map<String, String> set = only(Revision.settable(pack), plan.set());
      for (Map<String, String> varied : combinations(only(variable(pack), plan.vary()))) {
        points.add(new GridPoint(points.size() + 1, titles.get(i), pack, named, varied, set));
      }
    }
    requireEachValueUsable(points);
    return points;
  }

  /** Returns the values that tell this point from others of its pack. */
  Map<String, String> ownValues() {
    Map<String, String> values = new LinkedHashMap<>(named);
    values.putAll(varied);
    return values;
  }

  /** Returns the changes to the pack's parameters. */
  public List<Setting> assignments() {
    return allAssignments(true);
  }

  boolean hasKernelSettings() {
    return !allAssignments(false).isEmpty();
  }

  /** Returns the study's options with this point's kernel settings. */
  RunOptions optionsFrom(RunOptions study) {
    RunOptions options = study;
    for (Setting assignment : allAssignments(false)) {
      String name = Revision.nameIn(assignment);
      Setting value =
          new Setting(assignment.origin() + " " + name, assignment.text().split("=", 2)[1]);
      if (name.equals(StudyPoint.COMPILER)) {
        CompilerName compiler = value.constant(CompilerName.class);
        Lane.Name lane = study.devices().lane();
        if (lane != null && lane != compiler.lane) {
          throw value.invalid(
              "a compiler of --lane " + Text.word(lane) + ", unless --lane is left out");
        }
        options = options.compiledBy(compiler);
      } else {
        Variant setting =
            Variant.parse(assignment.text())
                .orElseThrow(() -> value.invalid("a whole number of up to 9 digits"));
        Variant pinned = study.tuning().honest().variant();
        boolean shapeIsPinned = pinned.shape() != null || study.target().shape() != null;
        if (setting.shape() == null ? pinned.settings().containsKey(name) : shapeIsPinned) {
          throw value.invalid("left out, since --tune or --shape pins " + name);
        }
        options = options.pinning(setting);
      }
    }
    return options;
  }

  /** Returns either the changes to the pack's parameters, or the kernel settings. */
  private List<Setting> allAssignments(boolean ofParameters) {
    List<Setting> all = new ArrayList<>();
    named.forEach((name, value) -> all.add(new Setting(base.name() + ":", name + "=" + value)));
    set.forEach((name, value) -> all.add(new Setting("--set", name + "=" + value)));
    varied.forEach((name, value) -> all.add(new Setting("--vary", name + "=" + value)));
    List<String> parameters = Revision.settable(base);
    return all.stream()
        .filter(each -> parameters.contains(Revision.nameIn(each)) == ofParameters)
        .toList();
  }

  /**
   * Tells packs that share a name apart by their folders, or else by numbers, unless their values
   * do so.
   */
  private static List<String> titles(StudyPlan plan, List<Pack> packs) {
    List<String> titles = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (int i = 0; i < packs.size(); i++) {
      int first = packs.indexOf(packs.get(i));
      StudyPlan.Source source = plan.packs().get(i);
      boolean hasOtherValues =
          first < i
              && plan.packs().get(first).place().equals(source.place())
              && plan.packs().indexOf(source) == i;
      titles.add(hasOtherValues ? titles.get(first) : unusedTitle(packs.get(i), source, taken));
    }
    return titles;
  }

  private static String unusedTitle(Pack pack, StudyPlan.Source source, Set<String> taken) {
    String folder = source.place().substring(source.place().lastIndexOf('/') + 1);
    boolean needsItsFolder =
        taken.contains(pack.name().toLowerCase(Locale.ROOT)) && !folder.equals(pack.name());
    return Text.unused(
        pack.name() + (needsItsFolder ? " (in " + Text.oneLine(folder) + ")" : ""), taken);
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
      point.ownValues().forEach((name, value) -> ingredients.add(name + "=" + value));
      ingredients.add(
          "pack "
              + point.title
              + (point.named.isEmpty() ? "" : " with " + Packs.assignments(point.named)));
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
          throw refusal.withMessage("no point can have " + Text.oneLine(ingredient) + ": " + cause);
        });
  }

  private static void requireKnown(
      String origin, String name, List<Pack> packs, boolean orAKernelSetting) {
    Set<String> parameters = new LinkedHashSet<>();
    Set<String> kernelSettings = new LinkedHashSet<>();
    for (Pack pack : packs) {
      parameters.addAll(Revision.settable(pack));
      kernelSettings.addAll(orAKernelSetting ? kernelSettings(pack) : Set.of());
    }
    if (parameters.contains(name) || kernelSettings.contains(name)) {
      return;
    }
    StringJoiner wanted =
        new StringJoiner("; or ").setEmptyValue("left out, since these packs have no parameters");
    if (!parameters.isEmpty()) {
      String owner = packs.size() == 1 ? "pack " + packs.getFirst().name() : "one of the packs";
      wanted.add("a parameter of " + owner + ": " + String.join(", ", parameters));
    }
    if (!kernelSettings.isEmpty()) {
      wanted.add("a kernel setting: " + String.join(", ", kernelSettings));
    }
    throw Text.invalid(origin, name, wanted.toString());
  }

  /** Returns the names that --vary can give the pack. */
  private static Set<String> variable(Pack pack) {
    Set<String> names = kernelSettings(pack);
    names.addAll(Revision.settable(pack));
    return names;
  }

  private static Set<String> kernelSettings(Pack pack) {
    Set<String> names = new LinkedHashSet<>(List.of(StudyPoint.COMPILER));
    pack.shapes().forEach(shape -> names.addAll(shape.namesInAVariant()));
    return names;
  }

  private static void requireFewEnough(StudyPlan plan, List<Pack> packs) {
    double count = 0;
    for (Pack pack : packs) {
      Collection<List<String>> axes = only(variable(pack), plan.vary()).values();
      count += axes.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    }
    if (count > MOST_POINTS) {
      throw new BadInputException(
          "the study would have %s points, and the limit is %s. Give --vary fewer values, or"
              + " split the study.",
          Text.exact(count), MOST_POINTS);
    }
  }

  private static <T> Map<String, T> only(Collection<String> names, Map<String, T> byName) {
    Map<String, T> kept = new LinkedHashMap<>(byName);
    kept.keySet().retainAll(names);
    return kept;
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
