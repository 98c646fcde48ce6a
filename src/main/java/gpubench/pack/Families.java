package gpubench.pack;

import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.text.Text;
import java.util.List;
import java.util.ServiceLoader;

/** The families that META-INF/services/gpubench.pack.Family lists. */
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
    List<Family> builtIn = ALL.stream().filter(BuiltInFamily.class::isInstance).toList();
    Family family = among(builtIn, field.get("family").text(), field.get("family").origin());
    return ((BuiltInFamily) family).readAlgorithm(field.without("family"));
  }

  private static Family among(List<Family> families, String name, String origin) {
    for (Family family : families) {
      if (family.name().equalsIgnoreCase(name.strip())) {
        return family;
      }
    }
    List<String> names = families.stream().map(Family::name).toList();
    throw Text.invalid(origin, name, "one of " + String.join(", ", names));
  }
}
