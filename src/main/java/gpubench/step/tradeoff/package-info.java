/** The rate of a kernel that stores only part of the dataset. */
@NullMarked
package gpubench.step.tradeoff;

import org.jspecify.annotations.NullMarked;
