package gpubench.telemetry;

import gpubench.BenchException;
import gpubench.OptionalParts;
import gpubench.device.DeviceInfo;
import gpubench.device.Handle;
import gpubench.device.cuda.NvmlApi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An NVIDIA card's sensors. NVML and CUDA number cards differently, so they match by identity. */
record NvmlSensors(NvmlApi api, Handle card, boolean slice) implements Sensors {
  private static final int CLOCK_SM = 1;
  private static final int CLOCK_MEMORY = 2;
  // Application clocks and locked clocks.
  private static final long SET_BY_THE_OWNER = 0x2;
  private static final double FULL_CLOCK = 0.98;
  private static final SortedMap<Long, String> THROTTLE_BITS =
      new TreeMap<>(
          Map.of(
              SET_BY_THE_OWNER,
              "clocks set by the owner",
              0x4L,
              "power cap",
              0x8L,
              "hardware slowdown",
              0x10L,
              "sync boost",
              0x60L,
              "temperature",
              0x80L,
              "power brake",
              0x100L,
              "display clock",
              ~0x1ffL,
              "an unknown reason"));

  static Optional<Sensors> of(DeviceInfo device, Supplier<NvmlApi> library) {
    return attempt(
            () ->
                OptionalParts.call(
                    OptionalParts.NVML,
                    () -> {
                      NvmlApi api = library.get();
                      api.nvmlInit();
                      return find(api, device)
                          .<Sensors>map(card -> new NvmlSensors(api, card, device.migSlice()));
                    }))
        .flatMap(found -> found);
  }

  @Override
  public String source() {
    return "nvml";
  }

  @Override
  public Reading read() {
    return OptionalParts.call(OptionalParts.NVML, this::readAll);
  }

  private Reading readAll() {
    Double coreMhz = scaled(() -> api.nvmlDeviceGetClockInfo(card, CLOCK_SM), 1);
    Reading.Normal normal =
        new Reading.Normal(
            scaled(() -> api.nvmlDeviceGetMaxClockInfo(card, CLOCK_SM), 1),
            scaled(() -> api.nvmlDeviceGetMaxClockInfo(card, CLOCK_MEMORY), 1),
            slice ? null : scaled(() -> api.nvmlDeviceGetPowerManagementDefaultLimit(card), 1000));
    // Many owners set the clocks to their highest, which holds nothing back.
    long harmless = Reading.isAtLeast(coreMhz, FULL_CLOCK, normal.coreMhz()) ? SET_BY_THE_OWNER : 0;
    // The board's power serves all its slices, so none is credited with it.
    return new Reading(
        coreMhz,
        scaled(() -> api.nvmlDeviceGetClockInfo(card, CLOCK_MEMORY), 1),
        scaled(() -> api.nvmlDeviceGetTemperature(card), 1),
        slice ? null : scaled(() -> api.nvmlDeviceGetPowerUsage(card), 1000),
        slice ? null : scaled(() -> api.nvmlDeviceGetEnforcedPowerLimit(card), 1000),
        scaled(() -> api.nvmlDeviceGetMemoryInfo(card), 1 << 20),
        slice ? null : scaled(() -> api.nvmlDeviceGetTotalEnergyConsumption(card), 1000),
        // A container sees the host's process numbers or none, so all that counts is that one is
        // ours.
        attempt(() -> api.nvmlDeviceGetComputeRunningProcesses(card) - 1)
            .filter(others -> others >= 0)
            .orElse(null),
        attempt(() -> api.nvmlDeviceGetCurrentClocksEventReasons(card))
            .or(() -> attempt(() -> api.nvmlDeviceGetCurrentClocksThrottleReasons(card)))
            .map(bits -> reasons(bits & ~harmless))
            .orElse(null),
        attempt(() -> (double) api.nvmlDeviceGetUtilizationRates(card)).orElse(null),
        normal);
  }

  private static Optional<Handle> find(NvmlApi api, DeviceInfo device) {
    if (device.uuid() != null) {
      String uuid =
          (device.migSlice() ? "MIG-" : "GPU-")
              + device.uuid().replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
      return attempt(() -> api.nvmlDeviceGetHandleByUUID(uuid));
    }
    return Optional.ofNullable(device.pciAddress())
        .flatMap(address -> attempt(() -> api.nvmlDeviceGetHandleByPciBusId(address)));
  }

  private static List<String> reasons(long bits) {
    return THROTTLE_BITS.entrySet().stream()
        .filter(reason -> (bits & reason.getKey()) != 0)
        .map(Map.Entry::getValue)
        .toList();
  }

  // Virtual cards answer 0 for what they do not have, and no working card has 0 of any of these.
  private static @Nullable Double scaled(Supplier<Number> query, double divisor) {
    return attempt(query)
        .map(value -> value.doubleValue() / divisor)
        .filter(value -> value > 0)
        .orElse(null);
  }

  private static <T> Optional<T> attempt(Supplier<T> query) {
    try {
      return Optional.of(query.get());
    } catch (BenchException refused) {
      return Optional.empty();
    }
  }
}
