/** The proof that a kernel and its memory are right. */
@NullMarked
package gpubench.child.gate;

import org.jspecify.annotations.NullMarked;
