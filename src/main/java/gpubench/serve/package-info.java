/** The worker's line protocol. */
@NullMarked
package gpubench.serve;

import org.jspecify.annotations.NullMarked;
