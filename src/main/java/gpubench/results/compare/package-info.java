/** Finds what changed between two stored runs, and whether it is more than noise. */
@NullMarked
package gpubench.results.compare;

import org.jspecify.annotations.NullMarked;
