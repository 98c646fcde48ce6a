/** Calls into the child process, each a record, and the state that they share there. */
@NullMarked
package gpubench.child.task;

import org.jspecify.annotations.NullMarked;
