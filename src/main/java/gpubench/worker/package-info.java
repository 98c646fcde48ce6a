/** The device's side of the worker. */
@NullMarked
package gpubench.worker;

import org.jspecify.annotations.NullMarked;
