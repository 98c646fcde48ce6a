/** A step's bounded time series, and what follows from it. */
@NullMarked
package gpubench.stats;

import org.jspecify.annotations.NullMarked;
