/** Rates at other dataset sizes. */
@NullMarked
package gpubench.step.sweep;

import org.jspecify.annotations.NullMarked;
