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

/**
 * The options of the command {@code recompile}, which times every combination of a pack, a
 * compiler, a binding and an architecture.
 *
 * @param libraries the NVRTC libraries to time, or none for every version that can be found
 * @param cached whether compiles that hit the compiler's cache are timed too
 * @param patienceSeconds the timeout of one compile
 * @param periodSeconds how long a program lasts, or null if the user has not said
 */
public record RecompilePlan(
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
  /** The --cuda-arch that stands for the card's own architecture. */
  public static final String NATIVE = "native";

  /** Returns the shape to compile. A shape that the user named applies only on its own lane. */
  Shape shapeFor(Pack pack, List<Feature> features) {
    String named = variant.shape() != null ? variant.shape() : shape;
    for (Shape each : pack.shapes()) {
      if (each.name().equals(named) && each.requires().lane() != features.getFirst().lane()) {
        return pack.shapeFor(features, null);
      }
    }
    return pack.shapeFor(features, shape, variant, "--tune");
  }

  /** A way from source to loaded code. */
  public enum Route {
    NVCC,
    NVRTC,
    /** NVRTC to PTX, which the driver compiles as it loads. */
    NVRTC_PTX,
    OPENCL;

    boolean usesNvrtc() {
      return this == NVRTC || this == NVRTC_PTX;
    }
  }
}
