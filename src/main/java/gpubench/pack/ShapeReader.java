package gpubench.pack;

import gpubench.device.Feature;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads a manifest's shapes and their tuning candidates. */
public final class ShapeReader {
  private static final Pattern MACRO = Pattern.compile("[A-Za-z_]\\w*");
  private static final String FIELDS =
      "name requires sources group_size lanes_per_thread defines tuning inline_tuning partial";

  private ShapeReader() {}

  static List<Shape> shapes(Field list) {
    List<Field> fields = list.items(1, Field.MAX_ENTRIES);
    List<String> names = fields.stream().map(field -> field.get("name").text()).toList();
    return fields.stream().map(field -> shape(field, names)).toList();
  }

  private static Shape shape(Field field, List<String> names) {
    Field name = field.allowing(FIELDS.split(" ", -1)).get("name");
    name.require(
        !name.text().contains(",") && name.text().equals(name.text().strip()),
        "a name with no comma, and no space at either end");
    Pack.checkName(name.text(), name.origin());
    Feature requires = field.get("requires").constant(Feature.class);
    int groupSize = field.get(Shape.GROUP_SIZE).integer(1, Shape.MAX_SIZE);
    int nonces = field.get(Shape.LANES_PER_THREAD).integer(1, Shape.MAX_SIZE);
    Map<String, Integer> defines = new TreeMap<>();
    macros(field.get("defines")).forEach((macro, value) -> defines.put(macro, anyInteger(value)));
    Shape shape =
        withTuning(Shape.untuned(name.text(), requires, groupSize, nonces, defines), field, names);
    Map<String, Integer> partial = new TreeMap<>();
    Map<String, Field> ofThePartial = field.membersOf("partial");
    ofThePartial.forEach((setting, value) -> partial.put(setting, valueOf(setting, value, shape)));
    return shape.withTuning(shape.tuning(), shape.inlineTuning(), partial);
  }

  /** Reads {@code tuning} and {@code inline_tuning}, given the names of the pack's shapes. */
  public static Shape withTuning(Shape shape, Field owner, List<String> names) {
    Function<Field, Shape.Candidates> read = field -> candidates(shape, field, names);
    Shape.Candidates honest = owner.find("tuning").map(read).orElse(Shape.Candidates.NONE);
    return shape.withTuning(honest, owner.find("inline_tuning").map(read).orElse(honest), Map.of());
  }

  private static Shape.Candidates candidates(Shape shape, Field settings, List<String> names) {
    Map<String, List<Integer>> tuning = new LinkedHashMap<>();
    List<String> rivals = new ArrayList<>();
    for (String setting : settings.members().keySet()) {
      for (Field value : settings.get(setting).items(1, Field.MAX_ENTRIES)) {
        if (setting.equals(Variant.SHAPE)) {
          value.require(names.contains(value.text()), "the name of one of the pack's shapes");
          rivals.add(value.text());
        } else {
          int number = valueOf(setting, value, shape);
          tuning.computeIfAbsent(Shape.canonical(setting), _ -> new ArrayList<>()).add(number);
        }
      }
    }
    return new Shape.Candidates(tuning, rivals);
  }

  /** Reads a setting's value, and refuses one that the shape cannot take. */
  private static int valueOf(String setting, Field value, Shape shape) {
    Shape _ = shape.with(setting, anyInteger(value), value.origin());
    return anyInteger(value);
  }

  public static Map<String, Field> macros(Field defines) {
    for (String name : defines.members().keySet()) {
      defines.require(
          MACRO.matcher(name).matches(),
          "an object whose keys are macro names with no arguments, which '" + name + "' is not");
    }
    return defines.members();
  }

  private static int anyInteger(Field value) {
    return value.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
  }
}
