/** The two ways to call native code, between which --binding chooses. */
@NullMarked
package gpubench.child.binding;

import org.jspecify.annotations.NullMarked;
