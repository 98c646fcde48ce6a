package gpubench.device;

import com.fasterxml.jackson.annotation.JsonValue;
import gpubench.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The facts of one device. {@code toolkit} is NVRTC's version, or "opencl". */
public record DeviceInfo(
    Lane.Name lane,
    String binding,
    int index,
    String name,
    Kind kind,
    String driver,
    String toolkit,
    String architecture,
    int computeUnits,
    long memoryMib,
    long cacheKib,
    @Nullable String uuid,
    @Nullable String pciAddress,
    List<Feature> features) {

  /** In the order in which a lane numbers its devices. */
  public enum Kind {
    GPU,
    CPU,
    OTHER;

    @JsonValue
    String word() {
      return Text.word(this);
    }
  }

  /** The name, marked unless this is a GPU. */
  public String title() {
    return switch (kind) {
      case GPU -> name;
      case CPU -> name + " (CPU)";
      case OTHER -> name + " (not a GPU)";
    };
  }

  /** As "cuda 0: NVIDIA H100, driver 580.65.06". */
  public String summary() {
    return Text.word(lane) + " " + index + ": " + title() + ", driver " + driver;
  }

  /** The name as one lower-case word. */
  public String defaultLabel() {
    String label =
        title().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
    return label.isEmpty() ? "device" : label;
  }

  /** Lanes number their cards differently, so only an identity can match them. */
  boolean isSameCardAs(DeviceInfo other) {
    return (uuid != null && uuid.equals(other.uuid))
        || (pciAddress != null && pciAddress.equals(other.pciAddress));
  }
}
