/**
 * The parent's end of the command {@code serve}: a worker that takes search jobs on standard input.
 */
@NullMarked
package gpubench.serve;

import org.jspecify.annotations.NullMarked;
