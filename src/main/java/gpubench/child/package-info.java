/**
 * The child JVM, which drives the device. {@link gpubench.child.ChildMain} is its entry point, and
 * all code below this package runs there. The parent uses only {@link gpubench.child.Bench}, the
 * messages, and the records of {@code child.task}.
 */
@NullMarked
package gpubench.child;

import org.jspecify.annotations.NullMarked;
