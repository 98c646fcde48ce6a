/** Turns the options that commands share into typed values, as they are needed. */
@NullMarked
package gpubench.run.option;

import org.jspecify.annotations.NullMarked;
