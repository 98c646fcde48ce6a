package gpubench.device;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import gpubench.system.Progress;
import gpubench.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts of one device. {@code toolkit} is the CUDA compiler's version, or "opencl". {@code
 * cacheKib} is the last cache, or 0 where that is unknown. An {@code integrated} GPU is part of the
 * processor and shares the host's memory. {@code notes} tell the user of each fallback that was
 * taken.
 */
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
    boolean migSlice,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean integrated,
    @JsonSetter(contentNulls = Nulls.SKIP) List<Feature> features,
    @Nullable CompilerInfo compiler,
    List<String> notes) {
  private static final Pattern MIG = Pattern.compile("\\bMIG\\b");

  /** The compiler for a CUDA card. {@code output} is "cubin" or "ptx". nvcc has no binding. */
  public record CompilerInfo(
      String name,
      String version,
      String path,
      @Nullable String binding,
      String target,
      String output) {}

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

  /** Drivers call a slice "NVIDIA A100-SXM4-40GB MIG 1g.5gb". */
  public static boolean namesMigSlice(String name) {
    return MIG.matcher(name).find();
  }

  /** The name, marked unless this is a whole GPU. */
  public String title() {
    return switch (kind) {
      case GPU -> migSlice ? name + " (MIG slice)" : name;
      case CPU -> name + " (CPU)";
      case OTHER -> name + " (not a GPU)";
    };
  }

  /** Whether this is a GPU with memory of its own. */
  public boolean isPlugInCard() {
    return kind == Kind.GPU && !integrated;
  }

  /** As "cuda 0: NVIDIA H100, driver 580.65.06". */
  public String summary() {
    return Text.oneLine(number() + ": " + title() + ", driver " + driver);
  }

  /** Tells the user which device this is, and of each fallback. */
  public void announce(Progress progress) {
    progress.note("device: " + summary());
    notes.forEach(note -> progress.note("note: " + note));
  }

  /** As "cuda 0". */
  public String number() {
    return Text.word(lane) + " " + index;
  }

  /** The name as one lower-case word. */
  public String defaultLabel() {
    String label =
        title().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
    return label.isEmpty() ? "device" : label;
  }

  /** Lanes number their cards differently, so only an identity can match them. */
  public boolean isSameCardAs(DeviceInfo other) {
    if (lane == other.lane) {
      return index == other.index;
    }
    // The slices of one board share its PCI address.
    return (uuid != null && uuid.equals(other.uuid))
        || (!migSlice
            && !other.migSlice
            && pciAddress != null
            && pciAddress.equals(other.pciAddress));
  }

  public DeviceInfo withNote(String note) {
    return new DeviceInfo(
        lane,
        binding,
        index,
        name,
        kind,
        driver,
        toolkit,
        architecture,
        computeUnits,
        memoryMib,
        cacheKib,
        uuid,
        pciAddress,
        migSlice,
        integrated,
        features,
        compiler,
        Stream.concat(notes.stream(), Stream.of(note)).toList());
  }
}
