package gpubench.device.opencl;

import gpubench.device.DriverException;

/** OpenCL's error codes, which it has no call to name. */
public final class OpenClStatus {
  static final int DEVICE_NOT_FOUND = -1;
  static final int MEM_OBJECT_ALLOCATION_FAILURE = -4;
  static final int OUT_OF_RESOURCES = -5;
  static final int INVALID_KERNEL_NAME = -46;
  static final int INVALID_ARG_SIZE = -51;
  static final int PLATFORM_NOT_FOUND = -1001;
  private static final int OUT_OF_HOST_MEMORY = -6;
  private static final int INVALID_WORK_GROUP_SIZE = -54;
  private static final int INVALID_WORK_ITEM_SIZE = -55;
  private static final int INVALID_BUFFER_SIZE = -61;

  private OpenClStatus() {}

  public static void check(String call, int status) {
    if (status != 0) {
      boolean outOfMemory =
          status == MEM_OBJECT_ALLOCATION_FAILURE
              || status == OUT_OF_HOST_MEMORY
              || status == INVALID_BUFFER_SIZE;
      throw new DriverException(call, status, "CL_" + name(status), outOfMemory);
    }
  }

  static boolean refusesTheGroupSize(int status) {
    return status == INVALID_WORK_GROUP_SIZE
        || status == INVALID_WORK_ITEM_SIZE
        || status == OUT_OF_RESOURCES;
  }

  private static String name(int status) {
    return switch (status) {
      case DEVICE_NOT_FOUND -> "DEVICE_NOT_FOUND";
      case -2 -> "DEVICE_NOT_AVAILABLE";
      case MEM_OBJECT_ALLOCATION_FAILURE -> "MEM_OBJECT_ALLOCATION_FAILURE";
      case OUT_OF_RESOURCES -> "OUT_OF_RESOURCES";
      case OUT_OF_HOST_MEMORY -> "OUT_OF_HOST_MEMORY";
      case -14 -> "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
      case -30 -> "INVALID_VALUE";
      case -36 -> "INVALID_COMMAND_QUEUE";
      case INVALID_KERNEL_NAME -> "INVALID_KERNEL_NAME";
      case -49 -> "INVALID_ARG_INDEX";
      case INVALID_ARG_SIZE -> "INVALID_ARG_SIZE";
      case -52 -> "INVALID_KERNEL_ARGS";
      case INVALID_WORK_GROUP_SIZE -> "INVALID_WORK_GROUP_SIZE";
      case INVALID_WORK_ITEM_SIZE -> "INVALID_WORK_ITEM_SIZE";
      case INVALID_BUFFER_SIZE -> "INVALID_BUFFER_SIZE";
      case PLATFORM_NOT_FOUND -> "PLATFORM_NOT_FOUND_KHR";
      default -> "ERROR";
    };
  }
}
