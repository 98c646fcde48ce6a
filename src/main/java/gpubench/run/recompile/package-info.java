/** Compares compilers by the time from a new program to its first correct hash. */
@NullMarked
package gpubench.run.recompile;

import org.jspecify.annotations.NullMarked;
