/** The memory's own limits. */
@NullMarked
package gpubench.probe;

import org.jspecify.annotations.NullMarked;
