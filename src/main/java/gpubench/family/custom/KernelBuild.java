package gpubench.family.custom;

import static java.util.Objects.requireNonNull;

import gpubench.device.Declarations;
import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Shape;
import gpubench.pack.ShapeReader;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Variable;
import gpubench.text.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How one kernel's source is compiled. Its own fields replace its lane's, and its macros add to
 * them.
 */
final class KernelBuild {
  static final List<String> FIELDS =
      List.of("sources", "includes", "defines", "options", "compiler");

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)\\}");

  private enum Compiler {
    NVRTC,
    NVCC
  }

  private final SourceTree tree;
  private final Map<String, Field> laneDefines;
  private final Map<String, Field> ownDefines;
  private final Map<String, Expression> placeholders = new HashMap<>();
  private final List<String> options;
  private final boolean needsNvcc;

  /** {@code values} knows the names that a macro may use. */
  KernelBuild(
      Field kernel,
      LaneFields fields,
      ValueReader values,
      BiFunction<Field, List<Field>, SourceTree> trees) {
    Function<String, List<Field>> list =
        name ->
            kernel
                .find(name)
                .map(field -> field.items(0, PackContents.MAX_ENTRIES))
                .orElseGet(() -> fields.list(name));
    tree =
        trees.apply(
            kernel.find("sources").orElseGet(() -> fields.get("sources")), list.apply("includes"));
    laneDefines = fields.find("defines").map(ShapeReader::macros).orElse(Map.of());
    ownDefines = kernel.find("defines").map(ShapeReader::macros).orElse(Map.of());
    options = list.apply("options").stream().map(KernelBuild::line).toList();
    needsNvcc =
        kernel
            .find("compiler")
            .or(() -> fields.own().find("compiler"))
            .map(name -> name.constant(Compiler.class))
            .equals(Optional.of(Compiler.NVCC));
    Stream.concat(laneDefines.values().stream(), ownDefines.values().stream())
        .forEach(
            value ->
                PLACEHOLDER
                    .matcher(text(value))
                    .results()
                    .forEach(
                        found ->
                            placeholders.put(
                                found.group(1),
                                Expression.parse(value.origin(), found.group(1), values.names()))));
  }

  /** Replaces each placeholder of a text in which no name's value varies. */
  static String expanded(Field field, ValueReader constants) {
    return PLACEHOLDER
        .matcher(field.text())
        .replaceAll(
            found ->
                Expression.parse(field.origin(), found.group(1), constants.names())
                    .function()
                    .apply(Scope.of(""))
                    .toString());
  }

  Set<Variable> compiledIn() {
    return placeholders.values().stream()
        .flatMap(expression -> expression.variables().stream())
        .collect(Collectors.toSet());
  }

  Source source(String title, Invocation kernel, Shape variant, Scope sizes) {
    Map<String, Object> macros = new LinkedHashMap<>();
    laneDefines.forEach((macro, value) -> macros.put(macro, expanded(value, variant.in(sizes))));
    macros.putAll(variant.defines());
    ownDefines.forEach((macro, value) -> macros.put(macro, expanded(value, variant.in(sizes))));
    Source source = tree.source(title, Shape.prelude(macros), options, needsNvcc);
    // Naming an instance builds it. Its address gives its mangled name, but stays out of the code
    // that is loaded.
    return kernel
        .instanceMarker()
        .map(
            marker ->
                source.followedBy(
                    """
                    extern "C" __global__ void %s(void **address) {
                    #ifdef %s
                      *address = (void *)%s;
                    #else
                      (void)(void *)%3$s;
                    #endif
                    }\
                    """
                        .formatted(marker, Declarations.INSPECTING, kernel.entry())))
        .orElse(source);
  }

  private String expanded(Field value, Scope scope) {
    return PLACEHOLDER
        .matcher(text(value))
        .replaceAll(
            found ->
                requireNonNull(placeholders.get(found.group(1)))
                    .function()
                    .apply(scope)
                    .toString());
  }

  private static String text(Field value) {
    value.require(
        value.node().isIntegralNumber() || value.node().isTextual(),
        "a whole number, or text in quotes");
    return value.node().isTextual() ? line(value) : value.node().asText();
  }

  private static String line(Field field) {
    field.require(
        Text.oneLine(field.text()).equals(field.text()) && !field.text().endsWith("\\"),
        "one line");
    return field.text();
  }
}
