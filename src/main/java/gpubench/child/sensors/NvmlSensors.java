package gpubench.child.sensors;

import gpubench.child.cuda.NvmlApi;
import gpubench.child.cuda.NvmlApi.Gauge;
import gpubench.device.DeviceInfo;
import gpubench.device.Handle;
import gpubench.results.Reading;
import gpubench.results.Telemetry;
import gpubench.results.health.DriverRecords;
import gpubench.results.health.Transfer;
import gpubench.system.Folders;
import gpubench.system.OptionalParts;
import gpubench.system.error.BenchException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An NVIDIA card's sensors. NVML has its own numbering, so it is asked by address or UUID. */
record NvmlSensors(NvmlApi api, Handle card, DeviceInfo device, Path folderInSys)
    implements Sensors {
  // NVML's codes for the kinds of ECC error, the periods of their counts, and why a page was
  // retired.
  private static final int CORRECTED = 0;
  private static final int UNCORRECTED = 1;
  private static final int SINCE_DRIVER_START = 0;
  private static final int IN_ITS_LIFE = 1;
  private static final int SINGLE_BIT_ERRORS = 0;
  private static final int DOUBLE_BIT_ERROR = 1;
  // NVIDIA replaces a card that has retired this many pages, since it can list only 64.
  private static final int MOST_RETIRED_PAGES = 60;
  private static final int MOST_LANES = 32;

  private static final long IDLE_BIT = 0x1;
  // The reasons that nvml.h explains. Newer drivers set further bits, even on a quiet card.
  private static final SortedMap<Long, String> REASON_BITS =
      new TreeMap<>(
          Map.of(
              0x2L, Slowdowns.OWNERS_CLOCKS,
              0x4L, Telemetry.POWER_CAP,
              0x8L, Slowdowns.HARDWARE_SLOWDOWN,
              0x10L, Slowdowns.SYNC_BOOST,
              0x60L, Telemetry.TEMPERATURE,
              0x80L, Slowdowns.POWER_BRAKE,
              0x100L, Slowdowns.DISPLAY_CLOCK));
  // Modules that join a GPU and a Grace CPU, such as the GH200 and the GB200.
  private static final Pattern WITH_A_CPU = Pattern.compile("\\bG[HB]\\d00\\b");

  static Optional<Sensors> of(DeviceInfo device, Supplier<NvmlApi> library, Path folderInSys) {
    // Looking for a card makes NVML start it, and at times the host's other cards too.
    try {
      return OptionalParts.callSlow(
          OptionalParts.NVML,
          () -> {
            NvmlApi api = library.get();
            api.nvmlInit();
            return find(api, device)
                .<Sensors>map(card -> new NvmlSensors(api, card, device, folderInSys));
          });
    } catch (BenchException noNvml) {
      return Optional.empty();
    }
  }

  @Override
  public String source() {
    return "nvml";
  }

  @Override
  public Reading read(boolean opened) {
    return OptionalParts.call(OptionalParts.NVML, () -> readAll(opened ? 1 : 0));
  }

  @Override
  public DriverRecords faultRecords() {
    return OptionalParts.call(
        OptionalParts.NVML,
        () ->
            new DriverRecords(
                attempt(this::ecc).orElse(null),
                attempt(this::retiredPages).orElse(null),
                attempt(() -> api.nvmlDeviceGetRemappedRows(card)).orElse(null)));
  }

  @Override
  public Optional<Transfer.Link> link() {
    return OptionalParts.call(OptionalParts.NVML, () -> attempt(this::readLink))
        .filter(link -> link.generation() > 0 && link.lanes() > 0);
  }

  private DriverRecords.Ecc ecc() {
    return new DriverRecords.Ecc(
        api.nvmlDeviceGetTotalEccErrors(card, CORRECTED, SINCE_DRIVER_START),
        api.nvmlDeviceGetTotalEccErrors(card, UNCORRECTED, SINCE_DRIVER_START),
        attempt(() -> api.nvmlDeviceGetTotalEccErrors(card, UNCORRECTED, IN_ITS_LIFE))
            .orElse(null));
  }

  private DriverRecords.Repairs retiredPages() {
    int pages =
        api.nvmlDeviceGetRetiredPages(card, SINGLE_BIT_ERRORS)
            + api.nvmlDeviceGetRetiredPages(card, DOUBLE_BIT_ERROR);
    boolean pending = api.read(card, Gauge.PAGE_RETIREMENT_PENDING) != 0;
    return new DriverRecords.Repairs(pages, pending, pages >= MOST_RETIRED_PAGES);
  }

  private Transfer.Link readLink() {
    long possibleLanes = api.read(card, Gauge.POSSIBLE_LINK_LANES);
    // NVML's maximum is already capped by the slot, so only Linux tells the card's own width.
    long cardLanes = Folders.systemNumber(folderInSys.resolve("max_link_width"), "").orElse(0);
    return new Transfer.Link(
        (int) api.read(card, Gauge.LINK_GENERATION),
        (int) api.read(card, Gauge.LINK_LANES),
        (int) api.read(card, Gauge.POSSIBLE_LINK_GENERATION),
        (int) possibleLanes,
        // Linux gives 255 for a width that it cannot read, as in some virtual machines.
        (int) Math.max(possibleLanes, cardLanes > MOST_LANES ? 0 : cardLanes));
  }

  private Reading readAll(int ownProcesses) {
    // The board's power serves all its slices, so none is credited with it.
    boolean slice = device.migSlice();
    // A module's energy counter includes its CPU, whereas its power reading is the GPU's alone.
    boolean ownCounter = !slice && !WITH_A_CPU.matcher(device.name()).find();
    Optional<Long> reasonBits =
        ask(Gauge.CLOCK_REASONS).or(() -> ask(Gauge.CLOCK_REASONS_BEFORE_DRIVER_535));
    return new Reading(
        scaled(ask(Gauge.CORE_MHZ), 1),
        scaled(ask(Gauge.MEMORY_MHZ), 1),
        scaled(ask(Gauge.CHIP_CELSIUS), 1),
        slice ? null : scaled(ask(Gauge.MILLIWATTS), 1000),
        slice ? null : scaled(ask(Gauge.LIMIT_MILLIWATTS), 1000),
        scaled(attempt(() -> api.nvmlDeviceGetMemoryInfo(card)), 1 << 20),
        ownCounter ? scaled(ask(Gauge.MILLIJOULES_SINCE_DRIVER_START), 1000) : null,
        // A container sees the host's process numbers or none, so the processes are only counted.
        attempt(() -> api.nvmlDeviceGetComputeRunningProcesses(card) - ownProcesses)
            .filter(others -> others >= 0)
            .orElse(null),
        reasonBits.map(NvmlSensors::reasons).orElse(null),
        ask(Gauge.BUSY_PERCENT).map(Long::doubleValue).orElse(null),
        reasonBits.map(bits -> (bits & IDLE_BIT) != 0).orElse(null),
        new Reading.Normal(
            scaled(ask(Gauge.HIGHEST_CORE_MHZ), 1),
            scaled(ask(Gauge.HIGHEST_MEMORY_MHZ), 1),
            slice ? null : scaled(ask(Gauge.DEFAULT_LIMIT_MILLIWATTS), 1000)));
  }

  /**
   * Prefers the PCI address, since a search by UUID may start every card of the host. A slice has
   * only its UUID.
   */
  private static Optional<Handle> find(NvmlApi api, DeviceInfo device) {
    String address = device.pciAddress();
    if (address != null && !device.migSlice()) {
      Optional<Handle> card = attempt(() -> api.nvmlDeviceGetHandleByPciBusId(address));
      if (card.isPresent()) {
        return card;
      }
    }
    return device.vendorsUuid().flatMap(uuid -> attempt(() -> api.nvmlDeviceGetHandleByUUID(uuid)));
  }

  private static List<String> reasons(long bits) {
    return REASON_BITS.entrySet().stream()
        .filter(reason -> (bits & reason.getKey()) != 0)
        .map(Map.Entry::getValue)
        .toList();
  }

  // Virtual cards answer 0 for what they do not have, and no working card has 0 of any of these.
  private static @Nullable Double scaled(Optional<Long> answer, double divisor) {
    return answer.filter(value -> value > 0).map(value -> value / divisor).orElse(null);
  }

  private Optional<Long> ask(Gauge gauge) {
    return attempt(() -> api.read(card, gauge));
  }

  private static <T> Optional<T> attempt(Supplier<T> query) {
    try {
      return Optional.of(query.get());
    } catch (BenchException refused) {
      return Optional.empty();
    }
  }
}
