/** Runs the bench in a child JVM, where a driver's crash or hang cannot reach the run's files. */
@NullMarked
package gpubench.child;

import org.jspecify.annotations.NullMarked;
