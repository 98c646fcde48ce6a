package gpubench.results;

import gpubench.device.DeviceInfo;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * What a rate depends on besides the hash, its size and the card. A difference between two rates
 * may be put down to a parameter only if all of these agree.
 */
public final class Conditions {
  public static final String LANE = "lane";
  public static final String LAUNCH_MS = "launch ms";

  private Conditions() {}

  /** Returns how the user asked for the kernel to be built and launched, by name. */
  public static Map<String, String> chosen(Run run) {
    Map<String, Object> options = run.options();
    Map<String, String> chosen = new LinkedHashMap<>();
    chosen.put("tuning", Objects.toString(options.get("tune"), "auto"));
    chosen.put("shape", Objects.toString(options.get("shape"), "auto"));
    chosen.put(LAUNCH_MS, Objects.toString(options.get("launch_ms")));
    return chosen;
  }

  /** Returns how the card was driven, by name. These are expected to differ between cards. */
  public static Map<String, String> platform(Run run) {
    DeviceInfo device = run.device();
    Map<String, String> platform = new LinkedHashMap<>();
    platform.put(LANE, Text.word(device.lane()));
    platform.put("driver", device.driver());
    platform.put("toolkit", device.toolkit());
    platform.put("binding", device.binding());
    platform.put("CUDA target", Objects.toString(run.options().get("cuda_arch"), "native"));
    platform.put("compute units", String.valueOf(device.computeUnits()));
    return platform;
  }

  public static Map<String, String> all(Run run) {
    Map<String, String> all = chosen(run);
    all.putAll(platform(run));
    return all;
  }
}
