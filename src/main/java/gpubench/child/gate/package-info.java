/**
 * The gate: the proof that a kernel gives the right hashes, and that its tables are intact. No
 * kernel is timed until it has passed.
 */
@NullMarked
package gpubench.child.gate;

import org.jspecify.annotations.NullMarked;
