/**
 * What the parent process does in a run, and in which order. Start at {@link
 * gpubench.run.Benchmark}.
 */
@NullMarked
package gpubench.run;

import org.jspecify.annotations.NullMarked;
