/**
 * The child JVM, which drives the device. {@link gpubench.child.ChildMain} is its entry point, and
 * the code of all subpackages runs there.
 *
 * <p>This package itself is the border. {@link gpubench.child.Bench} is the parent's handle on a
 * child, and the messages and the records of {@code child.task} travel between the two.
 */
@NullMarked
package gpubench.child;

import org.jspecify.annotations.NullMarked;
