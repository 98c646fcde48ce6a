/** The one model of a run, and what its steps say of their results. */
@NullMarked
package gpubench.result;

import org.jspecify.annotations.NullMarked;
