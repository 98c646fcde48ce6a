/** The probe alone, as part of a run. */
@NullMarked
package gpubench.step.memory;

import org.jspecify.annotations.NullMarked;
