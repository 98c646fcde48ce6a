package gpubench.child.cuda;

import gpubench.device.DriverException;
import gpubench.device.DriverStatus;

/**
 * The error codes of NVML that say something about the card or the driver, with the cure of each.
 * Any other code means only that one query is not supported.
 */
public enum NvmlStatus implements DriverStatus {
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

  NvmlStatus(int code, String advice) {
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
