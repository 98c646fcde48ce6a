/** Runs as they lie on disk: finds, reads and verifies them, with no device. */
@NullMarked
package gpubench.results.stored;

import org.jspecify.annotations.NullMarked;
