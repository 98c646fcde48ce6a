package gpubench.run.process;

import gpubench.device.CardFault;
import gpubench.device.DriverStatus;
import gpubench.device.LaunchFailure;
import gpubench.system.Awaited;
import gpubench.system.error.BenchException;
import gpubench.system.error.Limits;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What is known of a child JVM that has died, and the error that follows from it.
 *
 * @param status the exit status, which is 128 plus the number of any fatal signal
 * @param leftACrashReport whether the JVM caught its own crash, in which case the status is 1
 * @param lastLines what the JVM and the drivers printed during the last task
 */
record ChildDeath(int status, boolean leftACrashReport, List<String> lastLines) {
  static final int SIGNAL_BASE = 128;

  private static final String SUBJECT = "the process that drives the device ";
  private static final int SIGKILL = 9;
  private static final int SIGXCPU = 24;
  private static final Set<Integer> CRASH_SIGNALS = Set.of(4, 6, 7, 8, 11);
  // ROCm has no error code for a memory fault. It prints the reason and aborts.
  private static final Pattern ECC_FAULT = Pattern.compile("RAM ECC failure|reason :ECC");
  private static final Pattern NO_MEMORY =
      Pattern.compile("insufficient memory|bad_alloc|out of memory");

  /** {@code faultHint} is about the custom kernel that ran last, or is empty. */
  BenchException error(Awaited awaited, String faultHint, Limits limits) {
    int signal = status - SIGNAL_BASE;
    if (signal == SIGKILL || signal == SIGXCPU) {
      return stopped("was killed " + awaited.during() + ", " + whyKilled(signal, limits));
    }
    String ended = "ended " + awaited.during() + ". ";
    if (printed(ECC_FAULT)) {
      String fault = "The card's memory has a hardware fault (ECC). ";
      return new CardFault(SUBJECT + ended + fault + DriverStatus.LEAVE_THE_CARD);
    }
    Optional<String> limit = limits.explain(String.join("\n", lastLines));
    if (limit.isPresent()) {
      return stopped(ended + limit.get());
    }
    if (printed(NO_MEMORY)) {
      return stopped(ended + "The host had too little memory. Free some, or choose smaller sizes.");
    }
    if (leftACrashReport || CRASH_SIGNALS.contains(signal)) {
      String crash =
          SUBJECT + "crashed in native code " + awaited.during() + ". " + awaited.advice(faultHint);
      return awaited == Awaited.LAUNCH ? new LaunchFailure(crash) : new StoppedException(crash);
    }
    if (signal > 0) {
      String sender = "Another process, such as a job scheduler, sent it.";
      return stopped("was ended by signal " + signal + " " + awaited.during() + ". " + sender);
    }
    String reason =
        lastLines.isEmpty()
            ? "It printed no reason."
            : "Its last line was: " + Text.oneLine(lastLines.getLast());
    return stopped("ended with status " + status + " " + awaited.during() + ". " + reason);
  }

  private static String whyKilled(int signal, Limits limits) {
    OptionalLong seconds = limits.cpuSeconds();
    String cpuTime =
        seconds.isPresent()
            ? "the limit of " + seconds.getAsLong() + " s of processor time (ulimit -t)"
            : "a limit on processor time";
    if (signal == SIGXCPU) {
      return "at " + cpuTime + ". Raise that limit, or choose a shorter run.";
    }
    OptionalLong bytes = limits.memoryBytes();
    String advice = ". Free some";
    if (bytes.isPresent()) {
      long mib = bytes.getAsLong() >> 20;
      advice = ", of which this container or job may use " + mib + " MiB. Ask for more";
    }
    String memory = "most likely for lack of host memory" + advice + ", or choose smaller sizes.";
    // Linux sends SIGKILL and not SIGXCPU at a hard limit, which is what a plain 'ulimit -t' sets.
    return seconds.isPresent() ? "either at " + cpuTime + ", or else " + memory : memory;
  }

  private boolean printed(Pattern symptom) {
    return lastLines.stream().anyMatch(line -> symptom.matcher(line).find());
  }

  private static BenchException stopped(String how) {
    return new StoppedException(SUBJECT + how);
  }
}
