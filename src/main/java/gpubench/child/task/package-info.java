/**
 * The tasks that the parent sends to the child, and the plain data that they carry. The parent
 * makes a task, and its {@code run} method runs in the child.
 */
@NullMarked
package gpubench.child.task;

import org.jspecify.annotations.NullMarked;
