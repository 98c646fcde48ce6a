package gpubench.family.custom;

import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Shape;
import gpubench.pack.ShapeReader;
import gpubench.recipe.Expression;
import gpubench.recipe.Role;
import gpubench.recipe.Scope;
import gpubench.recipe.Variable;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** How one lane's source is compiled: its one shape, its macros and its compiler's options. */
final class LaneBuild {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)\\}");
  private static final Map<String, Expression> NAMES =
      Expression.names(Set.of(Variable.GROUP_SIZE, Variable.NONCES_PER_THREAD));

  private enum Compiler {
    NVRTC,
    NVCC
  }

  final Shape shape;
  private final SourceTree tree;
  private final Map<String, Field> defines;
  private final Map<String, Field> inlineDefines;
  private final List<String> options;
  private final boolean needsNvcc;

  LaneBuild(LaneFields fields, PackContents contents) {
    tree = new SourceTree(fields, contents);
    defines = fields.find("defines").map(ShapeReader::macros).orElse(Map.of());
    inlineDefines =
        fields
            .find("inline")
            .flatMap(inline -> inline.find("defines"))
            .map(ShapeReader::macros)
            .orElse(Map.of());
    options = fields.list("options").stream().map(LaneBuild::line).toList();
    needsNvcc =
        fields
            .own()
            .find("compiler")
            .map(name -> name.constant(Compiler.class))
            .equals(Optional.of(Compiler.NVCC));
    Map<String, Integer> tunable = new TreeMap<>();
    defines.forEach(
        (macro, value) -> {
          if (value.node().isInt()) {
            tunable.put(macro, value.node().intValue());
          }
        });
    Shape plain =
        Shape.untuned(
            Text.word(fields.lane()),
            fields.lane() == Lane.Name.CUDA ? Feature.CUDA : Feature.OPENCL,
            fields.get("group_size").integer(1, Shape.MAX_SIZE),
            fields
                .find("nonces_per_thread")
                .map(field -> field.integer(1, Shape.MAX_SIZE))
                .orElse(1),
            tunable);
    shape = ShapeReader.withTuning(plain, fields::find, List.of());
    requireSoundMacros();
  }

  /** A bad macro should show when the pack is read, not at the compile. */
  private void requireSoundMacros() {
    source("", Role.INLINE, shape);
  }

  Source source(String title, Role role, Shape variant) {
    Map<String, Object> macros = new LinkedHashMap<>();
    defines.forEach((macro, value) -> macros.put(macro, expanded(value, variant)));
    macros.putAll(variant.defines());
    if (role.equals(Role.INLINE)) {
      inlineDefines.forEach((macro, value) -> macros.put(macro, expanded(value, variant)));
    }
    return tree.source(title, Shape.prelude(macros), options, needsNvcc);
  }

  private static String expanded(Field value, Shape variant) {
    if (value.node().isIntegralNumber()) {
      return value.node().asText();
    }
    value.require(value.node().isTextual(), "a whole number, or text in quotes");
    Scope scope =
        Scope.of("")
            .with(Variable.GROUP_SIZE, variant.groupSize())
            .with(Variable.NONCES_PER_THREAD, variant.noncesPerThread());
    return PLACEHOLDER
        .matcher(line(value))
        .replaceAll(
            found ->
                String.valueOf(
                    Expression.parse(value.origin(), found.group(1), NAMES).size(scope)));
  }

  private static String line(Field field) {
    field.require(
        Text.oneLine(field.text()).equals(field.text()) && !field.text().endsWith("\\"),
        "one line");
    return field.text();
  }
}
