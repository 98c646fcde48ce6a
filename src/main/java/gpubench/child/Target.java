package gpubench.child;

import gpubench.device.BindingName;
import gpubench.device.CompilerName;
import org.jspecify.annotations.Nullable;

/**
 * The options that are fixed when a child process starts.
 *
 * @param cudaArchitecture the architecture to compile for, or null for the card's own
 * @param shape the version of the kernels to use, or null for the first that suits the device
 * @param compiler the compiler to use, or null for the best one that is installed
 */
public record Target(
    BindingName binding,
    @Nullable String cudaArchitecture,
    @Nullable String shape,
    @Nullable CompilerName compiler) {
  /** Leaves every choice but the binding to gpubench. */
  public Target(BindingName binding) {
    this(binding, null, null, null);
  }
}
