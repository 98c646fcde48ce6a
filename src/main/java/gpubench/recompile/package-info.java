/** Compares compilers by the time from a new program to its first correct hash. */
@NullMarked
package gpubench.recompile;

import org.jspecify.annotations.NullMarked;
