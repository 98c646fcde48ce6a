/** The choice between the two ways to call native code. */
@NullMarked
package gpubench.child.binding;

import org.jspecify.annotations.NullMarked;
