/** The whole benchmark: its steps in order, its run folder and its row. */
@NullMarked
package gpubench.run;

import org.jspecify.annotations.NullMarked;
