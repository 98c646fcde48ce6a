package gpubench.child;

import gpubench.device.BindingName;
import gpubench.device.CompilerName;
import org.jspecify.annotations.Nullable;

/**
 * The options that hold for a child's whole life. A null architecture means the card's own, a null
 * shape the first that suits the device, and a null compiler the best one that is found.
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
