package gpubench.child.cuda;

import gpubench.device.DriverException;
import gpubench.device.DriverStatus;

/**
 * The error codes of NVML that say something about the card or the driver, with the cure of each.
 * Any other code refuses only the one query.
 */
public final class NvmlStatus {
  static final DriverStatus NO_PERMISSION =
      row(4, "NO_PERMISSION", "This user may not use the card. Ask for access to /dev/nvidia*.");
  static final DriverStatus INSUFFICIENT_POWER =
      row(8, "INSUFFICIENT_POWER", "The card's power cables are not all attached.");
  static final DriverStatus DRIVER_NOT_LOADED =
      row(
          9,
          "DRIVER_NOT_LOADED",
          "NVIDIA's kernel module is not loaded. If this machine has a card, run 'sudo modprobe"
              + " nvidia', or reinstall the driver for the running Linux kernel and reboot.");
  static final DriverStatus GPU_IS_LOST =
      row(
          15,
          "GPU_IS_LOST",
          "The card has fallen off the bus, often through heat or a weak power supply. Use another"
              + " card or pod, or have the host's owner reboot this one.");
  static final DriverStatus RESET_REQUIRED =
      row(16, "RESET_REQUIRED", "The card needs a reset. " + DriverStatus.LEAVE_THE_CARD);
  static final DriverStatus OPERATING_SYSTEM =
      row(
          17,
          "OPERATING_SYSTEM",
          "The system keeps this process from the card. Ask for a GPU when you start the job or"
              + " container, as with --gres=gpu:1 or --gpus all.");
  static final DriverStatus VERSION_MISMATCH =
      row(18, "LIB_RM_VERSION_MISMATCH", CudaStatus.Advice.RELOAD_THE_DRIVER);
  static final DriverStatus UNKNOWN =
      row(
          999,
          "UNKNOWN",
          "The card cannot be reached. A container loses its card when the host reloads systemd, so"
              + " restart the container or pod. Otherwise look for Xid lines in dmesg, and"
              + " reboot.");

  private static final DriverStatus[] TABLE = {
    NO_PERMISSION,
    INSUFFICIENT_POWER,
    DRIVER_NOT_LOADED,
    GPU_IS_LOST,
    RESET_REQUIRED,
    OPERATING_SYSTEM,
    VERSION_MISMATCH,
    UNKNOWN
  };

  private record Row(int code, String title, Cause cause, String advice) implements DriverStatus {}

  private NvmlStatus() {}

  public static void check(String call, int code) {
    if (code != 0) {
      throw new DriverException(
          call, DriverStatus.find(TABLE, code, "Check the driver with nvidia-smi."));
    }
  }

  private static DriverStatus row(int code, String name, String advice) {
    return new Row(code, "NVML_ERROR_" + name + " (" + code + ")", DriverStatus.Cause.HOST, advice);
  }
}
