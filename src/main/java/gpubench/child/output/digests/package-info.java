/** The output of a kernel that writes a digest for every nonce, as all built-in kernels do. */
@NullMarked
package gpubench.child.output.digests;

import org.jspecify.annotations.NullMarked;
