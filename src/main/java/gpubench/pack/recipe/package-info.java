/**
 * How the host drives a pack's kernels, as plain data. Start at {@link
 * gpubench.pack.recipe.Recipe}.
 */
@NullMarked
package gpubench.pack.recipe;

import org.jspecify.annotations.NullMarked;
