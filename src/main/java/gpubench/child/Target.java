package gpubench.child;

import gpubench.device.BindingName;
import org.jspecify.annotations.Nullable;

/** How to run. A null architecture is the card's own, and a null shape the first that suits. */
public record Target(
    BindingName binding, @Nullable String cudaArchitecture, @Nullable String shape) {}
