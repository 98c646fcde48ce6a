/** The rates of a hash's programs, each beside the first. */
@NullMarked
package gpubench.step.programs;

import org.jspecify.annotations.NullMarked;
