/** The parts of result.json that the steps of a run add, and what the reports say about each. */
@NullMarked
package gpubench.results.step;

import org.jspecify.annotations.NullMarked;
