package gpubench.device;

import com.fasterxml.jackson.annotation.JsonValue;
import gpubench.system.OptionalParts;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One way to reach devices. */
public interface Lane {
  /** The lanes there are. */
  enum Name {
    CUDA,
    OPENCL;

    @JsonValue
    String word() {
      return Text.word(this);
    }
  }

  /**
   * A lane's devices, or why it has none and what to do. {@code broken} means that a driver is
   * there and fails, as against there being no driver or no card.
   */
  record Listing(List<DeviceInfo> devices, @Nullable String problem, boolean broken) {
    public static Listing of(List<DeviceInfo> devices) {
      return new Listing(List.copyOf(devices), null, false);
    }

    public static Listing absent(String problem) {
      return new Listing(List.of(), problem, false);
    }

    public static Listing failing(String problem) {
      return new Listing(List.of(), problem, true);
    }

    /**
     * Returns the device to take without --device: the first plug-in card, or else the first
     * device. A lane lists its GPUs first.
     */
    public Optional<DeviceInfo> preferred() {
      return devices.stream()
          .filter(DeviceInfo::isPlugInCard)
          .findFirst()
          .or(() -> devices.stream().findFirst());
    }
  }

  /** A library or compiler: where or which it is, or else what to do about its absence. */
  record Dependency(String name, boolean found, String detail) {
    public static Dependency probe(String name, Supplier<String> detail) {
      try {
        return new Dependency(name, true, detail.get());
      } catch (BenchException missing) {
        return new Dependency(name, false, missing.firstLine());
      }
    }
  }

  Listing list();

  List<Dependency> tools();

  /** Says what keeps an installed driver from offering its devices, where that can be told. */
  default Optional<String> whyADeviceIsMissing() {
    return Optional.empty();
  }

  /** Starts the driver, which starts its cards. A failure is left for {@link #open} to report. */
  default void startDriver() {
    list();
  }

  /** Takes one of this lane's listed devices. */
  Device open(DeviceInfo device);

  /** Whether the card needs a compiler that the machine does not have. */
  default boolean lacksCompiler(DeviceInfo card) {
    return card.lane() == Name.CUDA && card.compiler() == null;
  }

  /** This lane's view of a card that either lane listed. */
  default Optional<DeviceInfo> find(DeviceInfo card) {
    return list().devices().stream().filter(card::isSameCardAs).findFirst();
  }

  /** Lists the devices of a lane that is not the one in use, and so may be done without. */
  default Listing listUnlessBroken(Name name) {
    return OptionalParts.whyLeftOut(driverOf(name))
        .map(
            why ->
                Listing.failing(
                    why + ". Check it with " + (name == Name.CUDA ? "nvidia-smi." : "clinfo.")))
        .orElseGet(() -> OptionalParts.call(driverOf(name), this::list));
  }

  /** Names a lane's driver as an optional part. */
  static String driverOf(Name name) {
    return name == Name.CUDA ? "the CUDA driver" : "an OpenCL driver";
  }
}
