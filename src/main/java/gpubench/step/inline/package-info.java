/** The shortcut of recomputing the dataset. */
@NullMarked
package gpubench.step.inline;

import org.jspecify.annotations.NullMarked;
