package gpubench.child;

import gpubench.device.BindingName;
import org.jspecify.annotations.Nullable;

/**
 * The options that hold for a child's whole life. A null architecture means the card's own, and a
 * null shape the first that suits the device.
 */
public record Target(
    BindingName binding, @Nullable String cudaArchitecture, @Nullable String shape) {}
