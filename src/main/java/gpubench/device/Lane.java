package gpubench.device;

import com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import gpubench.system.OptionalParts;
import gpubench.system.error.BenchException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An API through which devices are reached: CUDA or OpenCL. A lane lists its devices and opens
 * them. One NVIDIA card usually appears in both lanes, under different numbers.
 *
 * <pre>{@code
 * DeviceInfo card = lane.list().preferred().orElseThrow();
 * try (Device device = lane.open(card)) { ... }
 * }</pre>
 */
public interface Lane {
  /** The values of --lane. */
  @EnumNaming(KebabCaseStrategy.class)
  enum Name {
    CUDA,
    OPENCL
  }

  /**
   * A lane's devices.
   *
   * @param problem why there is no device, and what to do about it
   * @param broken whether a driver is installed but fails, as opposed to there being no driver or
   *     no card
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
      Optional<DeviceInfo> card = devices.stream().filter(DeviceInfo::isPlugInCard).findFirst();
      return card.isPresent() ? card : devices.stream().findFirst();
    }
  }

  /**
   * A library or compiler that the lane uses. {@code detail} gives its path and version, or else
   * says how to install it.
   */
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

  /** Opens one of the devices that this lane listed. */
  Device open(DeviceInfo device);

  /** Whether the card needs a compiler that the machine does not have. */
  default boolean lacksCompiler(DeviceInfo card) {
    return card.lane() == Name.CUDA && card.compiler() == null;
  }

  /** Returns this lane's entry for a card that either lane listed. */
  default Optional<DeviceInfo> find(DeviceInfo card) {
    return list().devices().stream().filter(card::isSameCardAs).findFirst();
  }

  /**
   * Lists the devices of a lane that the run does not use. Its driver counts as one of the {@link
   * OptionalParts}, so a crash in it costs only the list.
   */
  default Listing listUnlessBroken(Name name) {
    Optional<String> why = OptionalParts.whyLeftOut(driverOf(name));
    if (why.isPresent()) {
      String checker = name == Name.CUDA ? "nvidia-smi" : "clinfo";
      return Listing.failing(why.get() + ". Check it with " + checker + ".");
    }
    return OptionalParts.call(driverOf(name), this::list);
  }

  /** Names a lane's driver as an optional part. */
  static String driverOf(Name name) {
    return name == Name.CUDA ? "the CUDA driver" : "an OpenCL driver";
  }
}
