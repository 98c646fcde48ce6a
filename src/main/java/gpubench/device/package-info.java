/** A compute device as the benchmark sees it, whatever the lane, and the choice of one. */
@NullMarked
package gpubench.device;

import org.jspecify.annotations.NullMarked;
