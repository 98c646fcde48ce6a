package gpubench.child.opencl;

import gpubench.device.DriverException;
import gpubench.device.DriverStatus;

/** OpenCL's error codes, with the cause and cure of each. OpenCL has no call that names them. */
public enum OpenClStatus implements DriverStatus {
  DEVICE_NOT_FOUND(-1, Cause.HOST, Advice.CHECK_THE_DRIVERS),
  DEVICE_NOT_AVAILABLE(
      -2,
      Cause.HOST,
      "Another process holds the device, or the device has failed. " + FREE_THE_MEMORY),
  COMPILER_NOT_AVAILABLE(
      -3, Cause.HOST, "The driver's compiler is missing. Install the whole OpenCL driver."),
  MEM_OBJECT_ALLOCATION_FAILURE(-4, Cause.MEMORY, FREE_THE_MEMORY),
  // NVIDIA and Intel report a kernel's bad access with this code, at a later call.
  OUT_OF_RESOURCES(-5, Cause.BAD_ACCESS, CHECK_THE_KERNEL),
  OUT_OF_HOST_MEMORY(
      -6,
      Cause.MEMORY,
      "The driver found too little of the host's memory. Free some, and check the limits in"
          + " 'ulimit -a'."),
  PROFILING_INFO_NOT_AVAILABLE(-7, Cause.REQUEST, REPORT_IT),
  BUILD_PROGRAM_FAILURE(-11, Cause.PROGRAM, Advice.CHECK_THE_SOURCE),
  EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST(-14, Cause.BAD_ACCESS, CHECK_THE_KERNEL),
  KERNEL_ARG_INFO_NOT_AVAILABLE(-19, Cause.REQUEST, REPORT_IT),
  INVALID_VALUE(-30, Cause.REQUEST, REPORT_IT),
  INVALID_PLATFORM(-32, Cause.HOST, Advice.CHECK_THE_DRIVERS),
  INVALID_DEVICE(-33, Cause.CARD, Advice.CHECK_THE_CARD),
  INVALID_CONTEXT(-34, Cause.CARD, Advice.CHECK_THE_CARD),
  // NVIDIA gives up a queue after a kernel's bad access.
  INVALID_COMMAND_QUEUE(-36, Cause.BAD_ACCESS, CHECK_THE_KERNEL),
  INVALID_MEM_OBJECT(-38, Cause.REQUEST, Advice.CHECK_THE_ARGUMENTS),
  INVALID_BINARY(-42, Cause.PROGRAM, Advice.CHECK_THE_SOURCE),
  INVALID_BUILD_OPTIONS(-43, Cause.PROGRAM, Advice.CHECK_THE_SOURCE),
  INVALID_PROGRAM_EXECUTABLE(-45, Cause.PROGRAM, Advice.CHECK_THE_SOURCE),
  INVALID_KERNEL_NAME(-46, Cause.REQUEST, REPORT_IT),
  INVALID_ARG_INDEX(-49, Cause.REQUEST, Advice.CHECK_THE_ARGUMENTS),
  INVALID_ARG_VALUE(-50, Cause.REQUEST, Advice.CHECK_THE_ARGUMENTS),
  INVALID_ARG_SIZE(-51, Cause.REQUEST, Advice.CHECK_THE_ARGUMENTS),
  INVALID_KERNEL_ARGS(-52, Cause.REQUEST, Advice.CHECK_THE_ARGUMENTS),
  INVALID_WORK_GROUP_SIZE(-54, Cause.REQUEST, Advice.SMALLER_GROUP),
  INVALID_WORK_ITEM_SIZE(-55, Cause.REQUEST, Advice.SMALLER_GROUP),
  INVALID_OPERATION(-59, Cause.REQUEST, REPORT_IT),
  INVALID_BUFFER_SIZE(-61, Cause.MEMORY, "Choose a smaller size or pack."),
  INVALID_GLOBAL_WORK_SIZE(-63, Cause.REQUEST, "Choose a smaller batch."),
  PLATFORM_NOT_FOUND_KHR(-1001, Cause.HOST, Advice.CHECK_THE_DRIVERS),
  // The code is NVIDIA's own and has no official name.
  ILLEGAL_ACCESS_NV(-9999, Cause.BAD_ACCESS, CHECK_THE_KERNEL);

  /** The advice that several codes share. */
  static final class Advice {
    static final String CHECK_THE_DRIVERS = "Check the drivers with clinfo.";
    static final String CHECK_THE_CARD =
        "The device or its driver has failed. Check it with clinfo and dmesg, and restart the"
            + " machine or pod.";
    static final String CHECK_THE_SOURCE =
        "The driver cannot build the kernel. Check its source and options with 'gpubench pack"
            + " check'.";
    static final String CHECK_THE_ARGUMENTS =
        "Give the kernel the arguments that it declares, in their order and with their types.";
    static final String SMALLER_GROUP = "Choose a smaller group_size.";

    private Advice() {}
  }

  private final Meaning meaning;

  OpenClStatus(int code, Cause cause, String advice) {
    meaning = Meaning.of(code, code == -9999 ? "an illegal access" : "CL_" + name(), cause, advice);
  }

  public static void check(String call, int code) {
    if (code != 0) {
      throw DriverException.of(call, of(code));
    }
  }

  static DriverStatus of(int code) {
    return DriverStatus.find(values(), code, Advice.CHECK_THE_CARD);
  }

  static boolean refusesTheGroupSize(DriverStatus status) {
    return status == INVALID_WORK_GROUP_SIZE
        || status == INVALID_WORK_ITEM_SIZE
        || status == OUT_OF_RESOURCES;
  }

  @Override
  public Meaning meaning() {
    return meaning;
  }
}
