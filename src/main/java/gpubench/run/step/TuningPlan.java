package gpubench.run.step;

import gpubench.child.task.TuningLimit;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.text.Setting;
import org.jspecify.annotations.Nullable;

/**
 * How the honest and the inline kernel are tuned: --tune, --tune-inline and --tune-seconds.
 *
 * @param quick whether the run is --quick, which halves the default time for tuning
 * @param givenSeconds the value of --tune-seconds, or null for the default
 */
public record TuningPlan(
    Choice honest, Choice inline, boolean quick, @Nullable Double givenSeconds) {
  private static final double GPU_SECONDS = 10;
  private static final double OTHER_SECONDS = 20;
  private static final double HONEST_SHARE = 0.6;

  /** Either a search for the fastest variant of a kernel, or one fixed variant. */
  public record Choice(boolean search, Variant variant) {
    public static final Choice AUTO = new Choice(true, Variant.DEFAULT);
    public static final Choice NONE = new Choice(false, Variant.DEFAULT);

    /** Reads what {@link #toString} writes. */
    public static Choice parse(Setting value) {
      if (value.is("auto") || value.is("none")) {
        return value.is("auto") ? AUTO : NONE;
      }
      Variant variant = Variant.parse(value.text()).orElse(null);
      if (variant == null) {
        throw value.invalid(
            "auto, none, or settings between commas, such as group_size=256,lanes_per_thread=2");
      }
      if (variant.settings().size() + (variant.shape() == null ? 0 : 1) < value.items().size()) {
        throw value.invalid("settings that each occur once");
      }
      return new Choice(false, variant);
    }

    @Override
    public String toString() {
      return search ? "auto" : equals(NONE) ? "none" : variant.toString();
    }
  }

  /** Returns the time for both kernels' searches together. */
  public double seconds(DeviceInfo device) {
    return givenSeconds != null
        ? givenSeconds
        : (device.kind() == DeviceInfo.Kind.GPU ? GPU_SECONDS : OTHER_SECONDS) / (quick ? 2 : 1);
  }

  /** Returns the limit for a search of that length. Only --tune-seconds also limits compiles. */
  public TuningLimit limit(double seconds) {
    return new TuningLimit(seconds, givenSeconds != null);
  }

  /** Returns the time for the honest kernel's search. The inline kernel gets the remainder. */
  public double honestSeconds(DeviceInfo device, Pack pack) {
    return seconds(device) * (pack.usesPerHashMemory() ? 1 : HONEST_SHARE);
  }
}
