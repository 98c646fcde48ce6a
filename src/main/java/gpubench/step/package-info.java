/** What a step of a run is, and what it may use. */
@NullMarked
package gpubench.step;

import org.jspecify.annotations.NullMarked;
