package gpubench.device;

import com.google.errorprone.annotations.Immutable;

/**
 * One of a driver's error codes, with its likeliest cause and what the user can do about it. Each
 * library has an enum that lists its codes.
 *
 * <p>The meaning of a code does not depend on the call that returned it, because drivers report a
 * fault at a later call than the one that caused it.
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

  /**
   * What is known about a code. For a code that no enum lists, this record is the status itself.
   *
   * @param title the name and the code, as in "CUDA_ERROR_NO_DEVICE (100)"
   * @param advice whole sentences that give the cause and its cure
   */
  @Immutable
  record Meaning(int code, String title, Cause cause, String advice) implements DriverStatus {
    public static Meaning of(int code, String name, Cause cause, String advice) {
      return new Meaning(code, name + " (" + code + ")", cause, advice);
    }

    @Override
    public Meaning meaning() {
      return this;
    }
  }

  /** An exception for a driver call that returned an error code. */
  interface FailedCall {
    DriverStatus status();

    /** Returns the call and its status without advice, for a caller that knows the cause better. */
    String failedCall();
  }

  Meaning meaning();

  default String title() {
    return meaning().title();
  }

  default Cause cause() {
    return meaning().cause();
  }

  default String advice() {
    return meaning().advice();
  }

  default boolean blamesAKernel() {
    return cause().isAKernel();
  }

  /** Whether the driver refuses only this call, and the device is still sound. */
  default boolean isARefusal() {
    return cause() == Cause.PROGRAM || cause() == Cause.REQUEST;
  }

  /** Looks a code up. An unlisted code is blamed on the card, since nothing points to a kernel. */
  static DriverStatus find(DriverStatus[] table, int code, String adviceIfUnlisted) {
    for (DriverStatus status : table) {
      if (status.meaning().code() == code) {
        return status;
      }
    }
    return new Meaning(code, "status " + code, Cause.CARD, adviceIfUnlisted);
  }
}
