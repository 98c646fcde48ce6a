/** A hash function as the host knows it: its parameters, its sizes and its CPU reference. */
@NullMarked
package gpubench.pack.algorithm;

import org.jspecify.annotations.NullMarked;
