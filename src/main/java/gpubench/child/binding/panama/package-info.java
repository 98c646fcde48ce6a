/** The binding through java.lang.foreign. It converts arguments and decides nothing. */
@NullMarked
package gpubench.child.binding.panama;

import org.jspecify.annotations.NullMarked;
