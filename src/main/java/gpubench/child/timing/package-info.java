/**
 * Where kernels are timed. {@link gpubench.child.timing.KernelTimer} is the loop that queues
 * launches and reads their times, {@link gpubench.child.timing.TimedKernel} turns those into a
 * checked rate, and {@link gpubench.child.timing.Tuner} uses both to find the fastest variant.
 */
@NullMarked
package gpubench.child.timing;

import org.jspecify.annotations.NullMarked;
