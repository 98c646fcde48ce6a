package gpubench.device;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import gpubench.system.Progress;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one device before it is opened. A {@link Lane} lists these, the parent
 * chooses among them, and result.json stores the chosen one as "device".
 *
 * @param index the device's number in its lane, as --device takes it
 * @param toolkit the CUDA compiler's version, or "opencl"
 * @param cacheKib the size of the last-level cache, or 0 if it is unknown
 * @param integrated whether the GPU is part of the processor, and shares the host's memory
 * @param notes a sentence for the user about each fallback that was taken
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

  /** The kinds of device, in the order in which a lane numbers them. */
  @EnumNaming(KebabCaseStrategy.class)
  public enum Kind {
    GPU,
    CPU,
    OTHER
  }

  /** Drivers call a slice "NVIDIA A100-SXM4-40GB MIG 1g.5gb". */
  public static boolean namesMigSlice(String name) {
    return MIG.matcher(name).find();
  }

  /** Returns the name, with a mark such as "(CPU)" unless this is a whole GPU. */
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

  /** Returns a line such as "cuda 0: NVIDIA H100, driver 580.65.06". */
  public String summary() {
    return Text.oneLine(number() + ": " + title() + ", driver " + driver);
  }

  /** Tells the user which device this is, and of each fallback. */
  public void announce(Progress progress) {
    progress.note("device: " + summary());
    notes.forEach(note -> progress.note("note: " + note));
  }

  /** Returns the lane and the index, as in "cuda 0". */
  public String number() {
    return Text.word(lane) + " " + index;
  }

  /** Returns the name as one lower-case word. */
  public String defaultLabel() {
    String label =
        title().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
    return label.isEmpty() ? "device" : label;
  }

  /** Returns the UUID as nvidia-smi writes it, with "GPU-" or "MIG-" and dashes. */
  public Optional<String> vendorsUuid() {
    String prefix = migSlice ? "MIG-" : "GPU-";
    return Optional.ofNullable(uuid)
        .map(digits -> prefix + digits.replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"));
  }

  /** Lanes number their cards differently, so two lanes are matched by UUID or PCI address. */
  public boolean isSameCardAs(DeviceInfo other) {
    if (lane == other.lane) {
      return index == other.index;
    }
    // The slices of one board share its PCI address.
    boolean whole = !migSlice && !other.migSlice;
    return (uuid != null && uuid.equals(other.uuid))
        || (whole && pciAddress != null && pciAddress.equals(other.pciAddress));
  }

  public DeviceInfo withNote(String note) {
    JsonNode copy = Json.tree(this);
    copy.withArrayProperty("notes").add(note);
    return Json.value(copy, DeviceInfo.class);
  }
}
