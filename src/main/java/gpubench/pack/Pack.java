package gpubench.pack;

import static java.util.Objects.requireNonNull;

import gpubench.Failure;
import gpubench.Text;
import gpubench.device.Feature;
import gpubench.warpmix.Parameters;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A validated pack, whole and in memory, so that what runs is what the digest covers. */
public record Pack(
    String name,
    String sha256,
    Parameters parameters,
    Vectors vectors,
    Map<String, String> fileSha256,
    Map<Unit, String> sources,
    List<Shape> shapes) {

  /** The programs that a pack compiles to. */
  public enum Unit {
    FILL,
    HONEST,
    INLINE
  }

  /** The unit's source for one shape, as a compiler takes it. */
  public String source(Unit unit, Shape shape) {
    return shape.prelude() + requireNonNull(sources.get(unit));
  }

  /** The shape of that name, or with no name the first that suits the features. */
  public Shape shapeFor(List<Feature> features, @Nullable String shapeName) {
    return suitableShape(features, shapeName, "--shape");
  }

  private Shape suitableShape(List<Feature> features, @Nullable String shapeName, String source) {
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
                    source,
                    String.valueOf(shapeName),
                    "a shape of pack "
                        + name
                        + " that suits this device: "
                        + suitable.stream().map(Shape::name).collect(Collectors.joining(", "))));
  }

  /**
   * The variant's shape, else the one named, else the first that suits; with the variant's
   * settings.
   */
  public Shape shapeFor(
      List<Feature> features, @Nullable String shapeName, Variant variant, String source) {
    Shape shape =
        variant.shape() == null
            ? shapeFor(features, shapeName)
            : suitableShape(features, variant.shape(), "the shape in " + source);
    for (Map.Entry<String, Integer> setting : variant.settings().entrySet()) {
      shape = shape.with(setting.getKey(), setting.getValue(), source);
    }
    return shape;
  }

  /** Whether this pack's own candidates include a variant that was chosen for another pack. */
  public boolean offers(List<Feature> features, Variant variant) {
    return shapes.stream()
        .anyMatch(
            shape ->
                shape.name().equals(variant.shape())
                    && features.contains(shape.requires())
                    && shape.offers(variant.settings()));
  }
}
