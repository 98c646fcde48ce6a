package gpubench.child.task;

import gpubench.child.binding.Binding;
import org.jspecify.annotations.Nullable;

/** How to run. A null architecture is the card's own, and a null shape the first that suits. */
public record Target(
    Binding.Name binding, @Nullable String cudaArchitecture, @Nullable String shape) {}
