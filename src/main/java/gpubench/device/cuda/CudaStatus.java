package gpubench.device.cuda;

import gpubench.device.DriverException;

/** The driver's error codes. Its own cuGetErrorName fails just when the driver is broken. */
public final class CudaStatus {
  static final int INVALID_VALUE = 1;
  static final int STUB_LIBRARY = 34;
  static final int NO_DEVICE = 100;
  static final int NOT_FOUND = 500;
  static final int LAUNCH_OUT_OF_RESOURCES = 701;
  private static final int OUT_OF_MEMORY = 2;

  private CudaStatus() {}

  public static void check(String call, int status) {
    if (status != 0) {
      throw new DriverException(
          call, status, "CUDA_ERROR_" + name(status), status == OUT_OF_MEMORY);
    }
  }

  /** What to do when the driver will not start or open a card. */
  static String fix(int status) {
    return switch (status) {
      case OUT_OF_MEMORY, 46 -> "Stop the other work on this GPU, or choose another with --device.";
      case STUB_LIBRARY -> "Take the toolkit's stubs folder off LD_LIBRARY_PATH.";
      case NO_DEVICE -> "Check CUDA_VISIBLE_DEVICES, and that the container was given a GPU.";
      case 802 -> "Have the host's owner start nvidia-fabricmanager.";
      case 803, 804 ->
          "libcuda.so.1 does not match the host's driver: remove the cuda-compat package, or take"
              + " its folder off LD_LIBRARY_PATH.";
      default -> "Check the card with nvidia-smi, and restart the machine or pod.";
    };
  }

  private static String name(int status) {
    return switch (status) {
      case INVALID_VALUE -> "INVALID_VALUE";
      case OUT_OF_MEMORY -> "OUT_OF_MEMORY";
      case 3 -> "NOT_INITIALIZED";
      case STUB_LIBRARY -> "STUB_LIBRARY";
      case 46 -> "DEVICE_UNAVAILABLE";
      case NO_DEVICE -> "NO_DEVICE";
      case 101 -> "INVALID_DEVICE";
      case 200 -> "INVALID_IMAGE";
      case 201 -> "INVALID_CONTEXT";
      case 209 -> "NO_BINARY_FOR_GPU";
      case 214 -> "ECC_UNCORRECTABLE";
      case 218 -> "INVALID_PTX";
      case 221 -> "JIT_COMPILER_NOT_FOUND";
      case 222 -> "UNSUPPORTED_PTX_VERSION";
      case 400 -> "INVALID_HANDLE";
      case NOT_FOUND -> "NOT_FOUND";
      case 700 -> "ILLEGAL_ADDRESS";
      case LAUNCH_OUT_OF_RESOURCES -> "LAUNCH_OUT_OF_RESOURCES";
      case 702 -> "LAUNCH_TIMEOUT";
      case 715 -> "ILLEGAL_INSTRUCTION";
      case 716 -> "MISALIGNED_ADDRESS";
      case 719 -> "LAUNCH_FAILED";
      case 801 -> "NOT_SUPPORTED";
      case 802 -> "SYSTEM_NOT_READY";
      case 803 -> "SYSTEM_DRIVER_MISMATCH";
      case 804 -> "COMPAT_NOT_SUPPORTED_ON_DEVICE";
      case 999 -> "UNKNOWN";
      default -> String.valueOf(status);
    };
  }
}
