package gpubench.device;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel source declares: its entry points, and the global variables (symbols) that the host
 * can set. The keys are the driver's names, which C++ mangles.
 */
public record Declarations(Map<String, EntryPoint> entries, Map<String, Symbol> symbols) {
  /** The macro that CUDA source sees when it is compiled only to be read. */
  public static final String INSPECTING = "GPUBENCH_INSPECTING";

  public static final Declarations NONE = new Declarations(Map.of(), Map.of());

  /** A global variable. Kernels cannot write a constant one. A blank one has no initializer. */
  public record Symbol(int bytes, boolean constant, boolean blank) {}

  /**
   * A kernel that can be launched.
   *
   * @param groupSize the group size that the kernel requires, or 0 if it allows any
   * @param sizedAtLaunch whether it uses extern shared memory
   * @param pointee the first C++ name whose address it takes
   */
  public record EntryPoint(
      List<Parameter> parameters, int groupSize, boolean sizedAtLaunch, @Nullable String pointee) {}

  /** {@code bytes} is 0 where the compiler does not tell. */
  public record Parameter(Kind kind, int bytes) {}

  /** What a parameter takes. */
  public enum Kind {
    BUFFER,
    VALUE,
    LOCAL_MEMORY,
    UNKNOWN
  }
}
