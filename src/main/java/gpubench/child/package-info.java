/**
 * The child JVM, which drives the device. {@link gpubench.child.ChildMain} is its entry point. All
 * code in this package and below it runs in the child. The parent only builds the records of {@code
 * child.task} and sends them here.
 */
@NullMarked
package gpubench.child;

import org.jspecify.annotations.NullMarked;
