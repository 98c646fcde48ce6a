package gpubench.pack;

import gpubench.device.Feature;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads a manifest's shapes and their tuning candidates. */
public final class ShapeReader {
  private static final Pattern MACRO = Pattern.compile("[A-Za-z_]\\w*");

  private ShapeReader() {}

  static List<Shape> shapes(Field list) {
    List<Field> fields = list.items(1, PackContents.MAX_ENTRIES);
    List<String> names = fields.stream().map(field -> field.get("name").text()).toList();
    return fields.stream().map(field -> shape(field, names)).toList();
  }

  private static Shape shape(Field field, List<String> names) {
    field.allowing(
        "name",
        "requires",
        Shape.GROUP_SIZE,
        Shape.LANES_PER_THREAD,
        "defines",
        "tuning",
        "inline_tuning",
        "partial");
    field
        .get("name")
        .require(
            !field.get("name").text().contains(",")
                && field.get("name").text().equals(field.get("name").text().strip()),
            "a name with no comma, and no space at either end");
    Shape shape =
        Shape.untuned(
            Pack.checkName(field.get("name").text(), field.get("name").origin()),
            field.get("requires").constant(Feature.class),
            field.get(Shape.GROUP_SIZE).integer(1, Shape.MAX_SIZE),
            field.get(Shape.LANES_PER_THREAD).integer(1, Shape.MAX_SIZE),
            defines(field.get("defines")));
    Shape tuned = withTuning(shape, field::find, names);
    Map<String, Integer> partial = new TreeMap<>();
    field
        .find("partial")
        .map(Field::members)
        .orElse(Map.of())
        .forEach(
            (setting, value) -> {
              shape.requireSettable(setting, anyInteger(value), value.origin());
              partial.put(setting, anyInteger(value));
            });
    return tuned.withTuning(tuned.tuning(), tuned.inlineTuning(), partial);
  }

  /** Reads {@code tuning} and {@code inline_tuning}, given the names of the pack's shapes. */
  public static Shape withTuning(
      Shape shape, Function<String, Optional<Field>> fields, List<String> names) {
    Function<Field, Shape.Candidates> read = field -> candidates(shape, field, names);
    Shape.Candidates honest = fields.apply("tuning").map(read).orElse(Shape.Candidates.NONE);
    return shape.withTuning(
        honest, fields.apply("inline_tuning").map(read).orElse(honest), Map.of());
  }

  private static Shape.Candidates candidates(Shape shape, Field settings, List<String> names) {
    Map<String, List<Integer>> tuning = new LinkedHashMap<>();
    List<String> rivals = new ArrayList<>();
    settings
        .members()
        .forEach(
            (setting, values) -> {
              for (Field value : values.items(1, PackContents.MAX_ENTRIES)) {
                if (setting.equals(Variant.SHAPE)) {
                  value.require(
                      names.contains(value.text()), "the name of one of the pack's shapes");
                  rivals.add(value.text());
                } else {
                  shape.requireSettable(setting, anyInteger(value), value.origin());
                  tuning
                      .computeIfAbsent(Shape.canonical(setting), _ -> new ArrayList<>())
                      .add(anyInteger(value));
                }
              }
            });
    return new Shape.Candidates(tuning, rivals);
  }

  public static Map<String, Field> macros(Field defines) {
    defines.require(
        defines.members().keySet().stream().allMatch(MACRO.asMatchPredicate()),
        "an object whose keys are macro names");
    return defines.members();
  }

  private static Map<String, Integer> defines(Field field) {
    Map<String, Integer> defines = new TreeMap<>();
    macros(field).forEach((macro, value) -> defines.put(macro, anyInteger(value)));
    return defines;
  }

  private static int anyInteger(Field value) {
    return value.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
  }
}
