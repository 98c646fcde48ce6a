/**
 * The interfaces to a GPU or CPU, the facts that describe one, and the rules for choosing one.
 * Nothing here calls a driver: the implementations are in {@code child.cuda} and {@code
 * child.opencl}.
 */
@NullMarked
package gpubench.device;

import org.jspecify.annotations.NullMarked;
