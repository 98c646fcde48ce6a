/**
 * Reads and checks what a hash kernel reports. {@link gpubench.child.output.KernelOutput} is the
 * way in, and each subpackage implements it for one kind of output.
 */
@NullMarked
package gpubench.child.output;

import org.jspecify.annotations.NullMarked;
