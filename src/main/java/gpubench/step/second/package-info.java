/** The rate of another pack. */
@NullMarked
package gpubench.step.second;

import org.jspecify.annotations.NullMarked;
