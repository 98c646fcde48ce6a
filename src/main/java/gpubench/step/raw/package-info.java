/** The long run that gives a run its rate. */
@NullMarked
package gpubench.step.raw;

import org.jspecify.annotations.NullMarked;
