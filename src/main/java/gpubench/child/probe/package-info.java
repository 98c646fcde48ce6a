/** The memory's own limits. */
@NullMarked
package gpubench.child.probe;

import org.jspecify.annotations.NullMarked;
