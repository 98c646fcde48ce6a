package gpubench.device;

/**
 * One row of a driver's table of error codes: what the code is called, what most likely caused it,
 * and what the user can do about it. The row holds whichever call returned the code, because
 * drivers report a fault at a later call than the one that caused it.
 */
public interface DriverStatus {
  /** The advice for a bad memory access, where no kernel of the user's own is known to have run. */
  String CHECK_THE_KERNEL =
      "If the pack's kernel was edited, check its memory accesses; if not, check the card.";

  /** The advice for a call that gpubench should never have made. */
  String REPORT_IT =
      "The driver refuses what gpubench asked of it. Try the other lane, and please report this.";

  /** The advice for a card whose memory is taken. */
  String FREE_THE_MEMORY = "Stop the other work on this GPU, or choose another with --device.";

  /** The advice for a card with a hardware fault. */
  String LEAVE_THE_CARD =
      "Use another card or pod, or have the host's owner reset or replace this one.";

  /** The likeliest cause of an error code. */
  enum Cause {
    /** A kernel read or wrote memory that is not its own. */
    BAD_ACCESS,
    /** A kernel failed in another way, such as an assertion or a timeout. */
    KERNEL,
    /** The driver does not take this compiled program. */
    PROGRAM,
    /** The driver refuses one request, and goes on working. The caller may know why. */
    REQUEST,
    /** The device or the host has run out of memory. */
    MEMORY,
    /** The card or its driver has failed. */
    CARD,
    /** The driver's installation, the host's settings or another user is in the way. */
    HOST;

    public boolean isAKernel() {
      return this == BAD_ACCESS || this == KERNEL;
    }

    public boolean isTheCardOrHost() {
      return this == CARD || this == HOST;
    }
  }

  /** A code that the table does not have. Nothing says that a kernel caused it. */
  record Unlisted(int code, String advice) implements DriverStatus {
    @Override
    public String title() {
      return "status " + code;
    }

    @Override
    public Cause cause() {
      return Cause.CARD;
    }
  }

  int code();

  /** Returns the name and the code, as in "CUDA_ERROR_NO_DEVICE (100)". */
  String title();

  Cause cause();

  /** Returns whole sentences that give the cause and its cure. */
  String advice();

  default boolean blamesAKernel() {
    return cause().isAKernel();
  }

  /** Whether the driver refuses only this call, and the device is still sound. */
  default boolean isARefusal() {
    return cause() == Cause.PROGRAM || cause() == Cause.REQUEST;
  }

  static DriverStatus find(DriverStatus[] table, int code, String adviceIfUnlisted) {
    for (DriverStatus status : table) {
      if (status.code() == code) {
        return status;
      }
    }
    return new Unlisted(code, adviceIfUnlisted);
  }
}
