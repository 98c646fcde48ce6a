/** The errors that users see, one class for each kind, and the advice that goes with them. */
@NullMarked
package gpubench.system.error;

import org.jspecify.annotations.NullMarked;
