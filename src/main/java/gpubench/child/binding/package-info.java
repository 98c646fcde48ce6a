/** The two ways to call native code, between which --binding chooses: Panama and JNI. */
@NullMarked
package gpubench.child.binding;

import org.jspecify.annotations.NullMarked;
