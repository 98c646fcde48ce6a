/**
 * Results on disk: writes, finds, reads and verifies the folders of runs, studies, memory maps and
 * fleets, and adds rows to results.md.
 */
@NullMarked
package gpubench.results.stored;

import org.jspecify.annotations.NullMarked;
