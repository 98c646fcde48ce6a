/**
 * The output of a kernel that compares each hash with a target and lists only the nonces that meet
 * it, as the kernels of most miners do.
 */
@NullMarked
package gpubench.child.output.found;

import org.jspecify.annotations.NullMarked;
