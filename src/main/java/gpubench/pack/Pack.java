package gpubench.pack;

import static java.util.Objects.requireNonNull;

import gpubench.Failure;
import gpubench.Text;
import gpubench.device.Feature;
import gpubench.warpmix.Parameters;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A validated pack, whole and in memory, so that what runs is what the digest covers. */
public record Pack(
    String name,
    String sha256,
    Parameters parameters,
    Vectors vectors,
    Map<Unit, String> sources,
    List<Shape> shapes) {

  /** The programs that a pack compiles to. */
  public enum Unit {
    FILL,
    HONEST,
    INLINE
  }

  /** One way to lay the lanes out on a device. It suits any device that has the feature. */
  public record Shape(
      String name,
      Feature requires,
      int groupSize,
      int lanesPerThread,
      Map<String, Integer> defines) {}

  /** The unit's source for one shape, as a compiler takes it. */
  public String source(Unit unit, Shape shape) {
    Map<String, Integer> defines = new TreeMap<>(shape.defines());
    defines.put("GROUP_SIZE", shape.groupSize());
    defines.put("LANES_PER_THREAD", shape.lanesPerThread());
    StringBuilder text = new StringBuilder();
    defines.forEach((macro, value) -> text.append("#define " + macro + " " + value + "\n"));
    return text.append(requireNonNull(sources.get(unit))).toString();
  }

  /** The shape of that name, or with no name the first that suits the features. */
  public Shape shapeFor(List<Feature> features, @Nullable String shapeName) {
    List<Shape> suitable =
        shapes.stream().filter(shape -> features.contains(shape.requires())).toList();
    if (suitable.isEmpty()) {
      throw Failure.BAD_INPUT.error(
          "pack "
              + name
              + " has no shape for this device. Add one to its pack.json that requires "
              + features.stream().map(Text::word).collect(Collectors.joining(" or "))
              + ".");
    }
    return suitable.stream()
        .filter(shape -> shapeName == null || shape.name().equals(shapeName))
        .findFirst()
        .orElseThrow(
            () ->
                Text.invalid(
                    "--shape",
                    String.valueOf(shapeName),
                    "a shape of pack "
                        + name
                        + " that suits this device: "
                        + suitable.stream().map(Shape::name).collect(Collectors.joining(", "))));
  }
}
