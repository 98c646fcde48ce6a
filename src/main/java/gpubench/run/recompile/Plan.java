package gpubench.run.recompile;

import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.device.Feature;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.text.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code recompile} was asked for. With no {@code libraries}, it takes all it finds. */
public record Plan(
    List<Pack> packs,
    List<Route> routes,
    List<Setting> libraries,
    List<BindingName> bindings,
    List<String> architectures,
    DeviceChoice device,
    @Nullable String shape,
    Variant variant,
    int samples,
    boolean cached,
    int patienceSeconds,
    @Nullable Double periodSeconds) {
  public static final String NATIVE = "native";

  void requireAShapeFor(Pack pack, List<Feature> features) {
    shapeFor(pack, features);
  }

  /** A shape that is named counts on the lane that has it. The other lane takes its default. */
  Shape shapeFor(Pack pack, List<Feature> features) {
    String named = variant.shape() != null ? variant.shape() : shape;
    boolean ofTheOtherLane =
        pack.shapes().stream()
            .anyMatch(
                each ->
                    each.name().equals(named)
                        && each.requires().lane() != features.getFirst().lane());
    return ofTheOtherLane
        ? pack.shapeFor(features, null)
        : pack.shapeFor(features, shape, variant, "--tune");
  }
}
