/** What a hash costs besides its rate: its bytes, its dataset and its verification. */
@NullMarked
package gpubench.step.costs;

import org.jspecify.annotations.NullMarked;
