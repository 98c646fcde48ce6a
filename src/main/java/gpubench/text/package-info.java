/** Prints and parses values, saved text and JSON. */
@NullMarked
package gpubench.text;

import org.jspecify.annotations.NullMarked;
