package gpubench.pack;

import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.text.Text;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Collectors;

/** The families, as META-INF/services lists them. */
public final class Families {
  private static final List<Family> ALL =
      ServiceLoader.load(Family.class, Family.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  private Families() {}

  public static List<Family> all() {
    return ALL;
  }

  /** {@code origin} is where the name was written. */
  public static Family named(String name, String origin) {
    return among(ALL, name, origin);
  }

  /** Reads an object that holds a built-in family's name and its parameters. */
  public static BuiltInAlgorithm algorithm(Field field) {
    List<BuiltInFamily> builtIn =
        ALL.stream()
            .filter(BuiltInFamily.class::isInstance)
            .map(BuiltInFamily.class::cast)
            .toList();
    return among(builtIn, field.get("family").text(), field.get("family").origin())
        .readAlgorithm(field.without("family"));
  }

  private static <F extends Family> F among(List<F> families, String name, String origin) {
    return families.stream()
        .filter(family -> family.name().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                Text.invalid(
                    origin,
                    name,
                    "one of "
                        + families.stream().map(Family::name).collect(Collectors.joining(", "))));
  }
}
