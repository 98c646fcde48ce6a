/** Errors, progress and small helpers that every package uses. */
@NullMarked
package gpubench;

import org.jspecify.annotations.NullMarked;
