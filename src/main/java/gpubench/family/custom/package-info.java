/**
 * Packs that run the user's own kernels, reference and generator, as a manifest describes them.
 * Start at {@link gpubench.family.custom.CustomFamily}.
 */
@NullMarked
package gpubench.family.custom;

import org.jspecify.annotations.NullMarked;
