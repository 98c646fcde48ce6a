/** Cold compile times. */
@NullMarked
package gpubench.step.compile;

import org.jspecify.annotations.NullMarked;
