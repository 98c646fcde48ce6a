/** Turns the options that commands share into typed values, as they are needed. */
@NullMarked
package gpubench.option;

import org.jspecify.annotations.NullMarked;
