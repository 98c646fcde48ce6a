/** The proof that a kernel and its memory are right. */
@NullMarked
package gpubench.gate;

import org.jspecify.annotations.NullMarked;
