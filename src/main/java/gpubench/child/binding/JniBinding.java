package gpubench.child.binding;

import gpubench.child.cuda.CudaApi;
import gpubench.child.cuda.NvrtcApi;
import gpubench.child.opencl.OpenClApi;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.Handle;
import gpubench.system.error.Limits;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import org.jocl.CL;

/**
 * Calls the drivers through the JNI libraries JCuda and JOCL. Each driver is first loaded through
 * Panama, which can take a full path and says why a library does not load. NVML and libc are called
 * through Panama too, since those two libraries lack them.
 */
public final class JniBinding extends PanamaBinding {
  private static final int JNVRTC_MAJOR = 12;

  // A library's error holds several stack traces, and the last one has the real cause.
  private static final Pattern CAUSE =
      Pattern.compile("(?m)^java\\.[\\w.]+: (?:/.*: (?=lib))?(.*)");

  // The error of each library's first attempt, since later attempts give no reason.
  private static final Map<String, String> FAILURES = new HashMap<>();

  @Override
  public String name() {
    return "jni";
  }

  @Override
  public CudaApi driver() {
    CudaApi loaded = super.driver();
    loadNatives("JCuda", () -> JCudaDriver.setExceptionsEnabled(false));
    return new JniCuda(loaded);
  }

  @Override
  public NvrtcApi nvrtc(String library) {
    NvrtcApi loaded = super.nvrtc(library);
    if (loaded.nvrtcVersion().major() != JNVRTC_MAJOR) {
      return loaded;
    }
    loadNatives("JNvrtc", () -> JNvrtc.setExceptionsEnabled(false));
    // JNvrtc links to the first NVRTC 12 that the process loaded, which may be another.
    NvrtcApi linked = new JniNvrtc(loaded.path(), name());
    return linked.nvrtcVersion().equals(loaded.nvrtcVersion()) ? linked : loaded;
  }

  @Override
  public boolean prefersNvrtc(String library) {
    return library.endsWith(".so." + JNVRTC_MAJOR);
  }

  @Override
  public OpenClApi loader(String library) {
    OpenClApi loaded = super.loader(library);
    // This call loads the drivers. A driver may bring a newer libstdc++ of its own, which it cannot
    // load once JOCL has loaded the system's.
    try {
      loaded.clGetPlatformIDs();
    } catch (DriverException | NoMemory reportedLater) {
      // The lane makes the same call through JOCL, and reports its failure.
    }
    loadNatives("JOCL", () -> CL.setExceptionsEnabled(false));
    return new JniOpenCl(loaded.path());
  }

  /** Loads the native half of a JNI library, which happens at the first use of its class. */
  private static synchronized void loadNatives(String name, Runnable firstUse) {
    if (!FAILURES.containsKey(name)) {
      try {
        firstUse.run();
        return;
      } catch (LinkageError e) {
        FAILURES.put(name, String.valueOf(e.getMessage()));
      }
    }
    String message = FAILURES.get(name);
    String cause = message;
    for (Matcher trace = CAUSE.matcher(message); trace.find(); ) {
      cause = trace.group(1);
    }
    throw new UnavailableException(
        "%s's native library does not load: %s. %s Or use --binding panama, which has no such"
            + " library.",
        name, Text.oneLine(cause), fix(message));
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

  /** One of the objects in which JOCL and JCuda keep a C pointer. */
  record Wrapped(Object pointer) implements Handle {
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The C call fixes the type.
    static <T> T unwrap(Handle handle) {
      return (T) ((Wrapped) handle).pointer();
    }
  }
}
