/**
 * The steps of a run after the gate, such as the raw rate and the size sweep. A step runs in the
 * parent. It sends tasks to the child JVM and saves what they return.
 */
@NullMarked
package gpubench.run.step;

import org.jspecify.annotations.NullMarked;
