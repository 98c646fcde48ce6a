package gpubench.child.cuda;

import gpubench.device.DriverException;
import gpubench.device.DriverStatus;
import gpubench.device.Handle;
import gpubench.results.health.DriverRecords;
import org.jspecify.annotations.Nullable;

/** NVIDIA's management library. A failure throws through {@link Status}. */
public interface NvmlApi {
  /** The numbers that are read alike: {@code function(device, [selector,] &answer)}. */
  enum Gauge {
    CORE_MHZ("nvmlDeviceGetClockInfo", 1, 32),
    MEMORY_MHZ("nvmlDeviceGetClockInfo", 2, 32),
    HIGHEST_CORE_MHZ("nvmlDeviceGetMaxClockInfo", 1, 32),
    HIGHEST_MEMORY_MHZ("nvmlDeviceGetMaxClockInfo", 2, 32),
    CHIP_CELSIUS("nvmlDeviceGetTemperature", 0, 32),
    /** The share of the last second or less in which a kernel ran. It is the first of two words. */
    BUSY_PERCENT("nvmlDeviceGetUtilizationRates", null, 32),
    MILLIWATTS("nvmlDeviceGetPowerUsage", null, 32),
    LIMIT_MILLIWATTS("nvmlDeviceGetEnforcedPowerLimit", null, 32),
    DEFAULT_LIMIT_MILLIWATTS("nvmlDeviceGetPowerManagementDefaultLimit", null, 32),
    MILLIJOULES_SINCE_DRIVER_START("nvmlDeviceGetTotalEnergyConsumption", null, 64),
    PAGE_RETIREMENT_PENDING("nvmlDeviceGetRetiredPagesPendingStatus", null, 32),
    LINK_GENERATION("nvmlDeviceGetCurrPcieLinkGeneration", null, 32),
    LINK_LANES("nvmlDeviceGetCurrPcieLinkWidth", null, 32),
    /** This and the next are the most that both the card and its slot support. */
    POSSIBLE_LINK_GENERATION("nvmlDeviceGetMaxPcieLinkGeneration", null, 32),
    POSSIBLE_LINK_LANES("nvmlDeviceGetMaxPcieLinkWidth", null, 32),
    CLOCK_REASONS("nvmlDeviceGetCurrentClocksEventReasons", null, 64),
    CLOCK_REASONS_BEFORE_DRIVER_535("nvmlDeviceGetCurrentClocksThrottleReasons", null, 64);

    public final String function;
    public final @Nullable Integer selector;
    public final int bits;

    Gauge(String function, @Nullable Integer selector, int bits) {
      this.function = function;
      this.selector = selector;
      this.bits = bits;
    }
  }

  void nvmlInit();

  String nvmlSystemGetDriverVersion();

  Handle nvmlDeviceGetHandleByPciBusId(String address);

  /** Whether the card is split into slices now. */
  boolean nvmlDeviceGetMigMode(Handle device);

  Handle nvmlDeviceGetHandleByUUID(String uuid);

  long read(Handle device, Gauge gauge);

  /** The bytes in use. */
  long nvmlDeviceGetMemoryInfo(Handle device);

  /** The number of processes. */
  int nvmlDeviceGetComputeRunningProcesses(Handle device);

  long nvmlDeviceGetTotalEccErrors(Handle device, int errorType, int counterType);

  /** The number of pages. */
  int nvmlDeviceGetRetiredPages(Handle device, int cause);

  DriverRecords.Repairs nvmlDeviceGetRemappedRows(Handle device);

  void nvmlShutdown();

  /**
   * The error codes of NVML that say something about the card or the driver, with the cure of each.
   * Any other code means only that one query is not supported.
   */
  enum Status implements DriverStatus {
    NO_PERMISSION(4, "This user may not use the card. Ask for access to /dev/nvidia*."),
    INSUFFICIENT_POWER(8, "The card's power cables are not all attached."),
    DRIVER_NOT_LOADED(
        9,
        "NVIDIA's kernel module is not loaded. If this machine has a card, run 'sudo modprobe"
            + " nvidia', or reinstall the driver for the running Linux kernel and reboot."),
    GPU_IS_LOST(
        15,
        "The card has fallen off the bus, often through heat or a weak power supply. Use another"
            + " card or pod, or have the host's owner reboot this one."),
    RESET_REQUIRED(16, "The card needs a reset. " + LEAVE_THE_CARD),
    OPERATING_SYSTEM(
        17,
        "The system keeps this process from the card. Ask for a GPU when you start the job or"
            + " container, as with --gres=gpu:1 or --gpus all."),
    LIB_RM_VERSION_MISMATCH(18, CudaStatus.Advice.RELOAD_THE_DRIVER),
    UNKNOWN(
        999,
        "The card cannot be reached. A container loses its card when the host reloads systemd, so"
            + " restart the container or pod. Otherwise look for Xid lines in dmesg, and"
            + " reboot.");

    private final Meaning meaning;

    Status(int code, String advice) {
      meaning = Meaning.of(code, "NVML_ERROR_" + name(), Cause.HOST, advice);
    }

    public static void check(String call, int code) {
      if (code != 0) {
        throw DriverException.of(
            call, DriverStatus.find(values(), code, "Check the driver with nvidia-smi."));
      }
    }

    @Override
    public Meaning meaning() {
      return meaning;
    }
  }
}
