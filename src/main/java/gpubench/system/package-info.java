/**
 * Helpers for files, processes and time, and facts about this machine. They know nothing of
 * benchmarks.
 */
@NullMarked
package gpubench.system;

import org.jspecify.annotations.NullMarked;
