/** Gives two kernels of one hash the same nonces, and finds those on which they disagree. */
@NullMarked
package gpubench.child.output.pair;

import org.jspecify.annotations.NullMarked;
