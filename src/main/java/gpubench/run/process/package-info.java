/** The parent's end of the child JVM: starts it, sends it tasks, and explains its crash or hang. */
@NullMarked
package gpubench.run.process;

import org.jspecify.annotations.NullMarked;
