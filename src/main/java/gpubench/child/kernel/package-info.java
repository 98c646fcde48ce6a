/** A pack loaded on a device: its programs, buffers and launches. */
@NullMarked
package gpubench.child.kernel;

import org.jspecify.annotations.NullMarked;
