/** The device's side of the worker. */
@NullMarked
package gpubench.child.worker;

import org.jspecify.annotations.NullMarked;
