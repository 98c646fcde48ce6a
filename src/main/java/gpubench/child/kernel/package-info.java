/**
 * A pack on a device: its compiled programs, its buffers, and the sizing and queueing of its
 * launches. Start at {@link gpubench.child.kernel.LoadedPack} and {@link
 * gpubench.child.kernel.HashKernel}.
 */
@NullMarked
package gpubench.child.kernel;

import org.jspecify.annotations.NullMarked;
