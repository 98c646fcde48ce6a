package gpubench.child.cuda;

import gpubench.device.DriverException;
import gpubench.device.DriverStatus;

/**
 * The CUDA driver's error codes, with the cause and cure of each. The names are kept here because
 * cuGetErrorName fails just when the driver is broken.
 */
public enum CudaStatus implements DriverStatus {
  INVALID_VALUE(1, Cause.REQUEST, REPORT_IT),
  OUT_OF_MEMORY(2, Cause.MEMORY, FREE_THE_MEMORY),
  NOT_INITIALIZED(3, Cause.CARD, Advice.CHECK_THE_CARD),
  DEINITIALIZED(4, Cause.CARD, Advice.CHECK_THE_CARD),
  STUB_LIBRARY(34, Cause.HOST, "Take the toolkit's stubs folder off LD_LIBRARY_PATH."),
  CALL_REQUIRES_NEWER_DRIVER(36, Cause.HOST, "Install a newer driver, or choose a host with one."),
  DEVICE_UNAVAILABLE(
      46,
      Cause.HOST,
      "The card's compute mode admits only one process, or none. Stop the other work on this GPU,"
          + " or choose another with --device. If nvidia-smi shows no other work, the card needs"
          + " a reset by the host's owner."),
  NO_DEVICE(100, Cause.HOST, "Check with nvidia-smi that this machine or container has a GPU."),
  INVALID_DEVICE(
      101,
      Cause.CARD,
      "The driver counts a card that it cannot use. Look for a failed card with nvidia-smi, and"
          + " leave it out of CUDA_VISIBLE_DEVICES."),
  DEVICE_NOT_LICENSED(
      102, Cause.HOST, "This virtual GPU has no licence. Have the host's owner supply one."),
  INVALID_IMAGE(200, Cause.PROGRAM, Advice.MATCH_THE_COMPILER),
  INVALID_CONTEXT(201, Cause.REQUEST, REPORT_IT),
  NO_BINARY_FOR_GPU(209, Cause.PROGRAM, Advice.MATCH_THE_COMPILER),
  ECC_UNCORRECTABLE(
      214,
      Cause.CARD,
      "The card's memory has a hardware fault, which 'nvidia-smi -q -d ECC' shows. "
          + LEAVE_THE_CARD),
  UNSUPPORTED_LIMIT(215, Cause.REQUEST, REPORT_IT),
  INVALID_PTX(
      218,
      Cause.PROGRAM,
      "Check the kernel's inline PTX and its use of shared memory. With --cuda-arch native the"
          + " compiler itself names the fault."),
  NVLINK_UNCORRECTABLE(
      220, Cause.CARD, "The card's NVLink has a hardware fault. " + LEAVE_THE_CARD),
  JIT_COMPILER_NOT_FOUND(
      221,
      Cause.PROGRAM,
      "The driver's libnvidia-ptxjitcompiler is missing. Install it, or avoid PTX with --cuda-arch"
          + " native and a compiler that knows the card."),
  UNSUPPORTED_PTX_VERSION(222, Cause.PROGRAM, Advice.MATCH_THE_COMPILER),
  JIT_COMPILATION_DISABLED(
      223, Cause.PROGRAM, "Unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT, which forbid PTX."),
  // Its other cause is a bad access to a second card, which no kernel here can reach.
  CONTAINED(226, Cause.CARD, "The card has reported a hardware fault. " + LEAVE_THE_CARD),
  INVALID_SOURCE(300, Cause.PROGRAM, Advice.MATCH_THE_COMPILER),
  SHARED_OBJECT_SYMBOL_NOT_FOUND(302, Cause.PROGRAM, Advice.MATCH_THE_COMPILER),
  SHARED_OBJECT_INIT_FAILED(
      303, Cause.HOST, "One of the driver's own libraries does not start. Reinstall the driver."),
  OPERATING_SYSTEM(
      304,
      Cause.HOST,
      "The system refused one of the driver's calls. Check the sandbox or container's access to"
          + " /dev/nvidia* and /proc, and the limits in 'ulimit -a'."),
  INVALID_HANDLE(400, Cause.REQUEST, REPORT_IT),
  ILLEGAL_STATE(401, Cause.CARD, Advice.CHECK_THE_CARD),
  NOT_FOUND(500, Cause.REQUEST, REPORT_IT),
  ILLEGAL_ADDRESS(700, Cause.BAD_ACCESS, CHECK_THE_KERNEL),
  LAUNCH_OUT_OF_RESOURCES(701, Cause.REQUEST, "Choose a smaller group_size."),
  LAUNCH_TIMEOUT(
      702,
      Cause.KERNEL,
      "The driver's watchdog ends long launches on a card that drives a display. Stop the desktop,"
          + " or choose another card with --device. A kernel that never ends has this effect too."),
  CONTEXT_IS_DESTROYED(709, Cause.CARD, Advice.CHECK_THE_CARD),
  ASSERT(710, Cause.KERNEL, "An assert in the pack's kernel failed. The log has its text."),
  HARDWARE_STACK_ERROR(
      714,
      Cause.KERNEL,
      "A kernel overran its stack. If the pack's kernel was edited, check its recursion and local"
          + " arrays; if not, check the card."),
  ILLEGAL_INSTRUCTION(715, Cause.KERNEL, Advice.CHECK_THE_CODE),
  MISALIGNED_ADDRESS(
      716,
      Cause.KERNEL,
      "A kernel used an address that is not a multiple of its type's size. If the pack's kernel was"
          + " edited, check its pointer casts and offsets; if not, check the card."),
  INVALID_ADDRESS_SPACE(717, Cause.BAD_ACCESS, CHECK_THE_KERNEL),
  INVALID_PC(718, Cause.KERNEL, Advice.CHECK_THE_CODE),
  LAUNCH_FAILED(719, Cause.BAD_ACCESS, CHECK_THE_KERNEL),
  TENSOR_MEMORY_LEAK(721, Cause.KERNEL, "The pack's kernel must free its tensor memory."),
  NOT_PERMITTED(800, Cause.REQUEST, Advice.RESTRICTED),
  NOT_SUPPORTED(801, Cause.REQUEST, Advice.RESTRICTED),
  SYSTEM_NOT_READY(
      802,
      Cause.HOST,
      "Have the host's owner start nvidia-fabricmanager, in the same version as the driver."),
  SYSTEM_DRIVER_MISMATCH(803, Cause.HOST, Advice.RELOAD_THE_DRIVER),
  COMPAT_NOT_SUPPORTED_ON_DEVICE(804, Cause.HOST, Advice.RELOAD_THE_DRIVER),
  MPS_CONNECTION_FAILED(805, Cause.HOST, Advice.RESTART_MPS),
  MPS_RPC_FAILURE(806, Cause.HOST, Advice.RESTART_MPS),
  MPS_SERVER_NOT_READY(807, Cause.HOST, Advice.RESTART_MPS),
  MPS_MAX_CLIENTS_REACHED(808, Cause.HOST, Advice.WAIT_FOR_MPS),
  MPS_MAX_CONNECTIONS_REACHED(809, Cause.HOST, Advice.WAIT_FOR_MPS),
  MPS_CLIENT_TERMINATED(
      810,
      Cause.HOST,
      "NVIDIA's Multi-Process Service (MPS) shares this card out, and has ended gpubench's share."
          + " Ask the host's owner why, or use a card of your own."),
  EXTERNAL_DEVICE(911, Cause.CARD, Advice.CHECK_THE_CARD),
  UNKNOWN(999, Cause.CARD, Advice.CHECK_THE_CARD);

  /** The advice that several codes share. */
  static final class Advice {
    static final String CHECK_THE_CARD =
        "The card or its driver has failed. Check it with nvidia-smi, look for Xid lines in dmesg,"
            + " and restart the machine or pod.";
    static final String RELOAD_THE_DRIVER =
        "The driver's libraries do not match the loaded kernel module, as happens after a driver"
            + " update. Reboot the host or reload its nvidia modules, and restart any container.";
    static final String MATCH_THE_COMPILER =
        "Use --cuda-arch native, and a compiler no newer than the driver.";
    static final String CHECK_THE_CODE =
        "If the pack's kernel was edited, check its inline PTX, barriers and function pointers; if"
            + " not, check the card, and undo any overclocking.";
    static final String RESTRICTED =
        "This card or driver does not allow the call, as happens on virtual GPUs and in sandboxes."
            + " Try the other lane, or another host.";
    static final String RESTART_MPS =
        "NVIDIA's Multi-Process Service (MPS) shares this card out, and does not answer. Have the"
            + " host's owner restart or stop nvidia-cuda-mps-control.";
    static final String WAIT_FOR_MPS =
        "NVIDIA's Multi-Process Service (MPS) shares this card out, and has no room for another"
            + " process. Wait for the other work to end, or choose another card with --device.";

    private Advice() {}
  }

  private final Meaning meaning;

  CudaStatus(int code, Cause cause, String advice) {
    meaning = Meaning.of(code, "CUDA_ERROR_" + name(), cause, advice);
  }

  public static void check(String call, int code) {
    if (code != 0) {
      throw DriverException.of(call, DriverStatus.find(values(), code, Advice.CHECK_THE_CARD));
    }
  }

  @Override
  public Meaning meaning() {
    return meaning;
  }
}
