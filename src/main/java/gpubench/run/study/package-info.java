/**
 * The command {@code study}: many runs on the same cards, as one piece of work that can be resumed.
 */
@NullMarked
package gpubench.run.study;

import org.jspecify.annotations.NullMarked;
