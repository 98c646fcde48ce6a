package gpubench.child.binding.jni;

import gpubench.system.error.BenchException;
import gpubench.system.error.Limits;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The native half of one of the JNI libraries, which its class unpacks and loads. */
final class Natives {
  static final Natives JCUDA =
      new Natives("JCuda", () -> jcuda.driver.JCudaDriver.setExceptionsEnabled(false));
  static final Natives JNVRTC =
      new Natives("JNvrtc", () -> jcuda.nvrtc.JNvrtc.setExceptionsEnabled(false));
  static final Natives JOCL = new Natives("JOCL", () -> org.jocl.CL.setExceptionsEnabled(false));

  // The real cause is the last of the stack traces inside the error's message.
  private static final Pattern CAUSE =
      Pattern.compile("(?m)^java\\.[\\w.]+: (?:/.*: (?=lib))?(.*)");

  private final String name;
  private final Runnable firstUse;
  private @Nullable BenchException failure;

  private Natives(String name, Runnable firstUse) {
    this.name = name;
    this.firstUse = firstUse;
  }

  /** Keeps the first attempt's answer, since only that one says why a class failed to load. */
  synchronized void load() {
    if (failure == null) {
      try {
        firstUse.run();
        return;
      } catch (LinkageError e) {
        String message = String.valueOf(e.getMessage());
        String cause =
            CAUSE
                .matcher(message)
                .results()
                .map(match -> match.group(1))
                .reduce((_, later) -> later)
                .orElse(message);
        failure =
            new UnavailableException(
                "%s's native library does not load: %s. %s Or use --binding panama, which has no"
                    + " such library.",
                name, Text.oneLine(cause), fix(message));
      }
    }
    throw failure;
  }

  private static String fix(String message) {
    if (message.contains("libstdc++")) {
      return "Install libstdc++6.";
    }
    if (message.contains("No resource found")) {
      return "It is not built for this processor, so use an x86-64 host.";
    }
    return Limits.ofThisProcess()
        .explain(message)
        .orElse("Set TMPDIR to a folder that has room and allows programs.");
  }
}
