/** How a host drives a set of kernels: their buffers, arguments and results, as plain data. */
@NullMarked
package gpubench.pack.recipe;

import org.jspecify.annotations.NullMarked;
