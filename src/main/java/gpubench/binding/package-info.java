/** The choice between the two ways to call native code. */
@NullMarked
package gpubench.binding;

import org.jspecify.annotations.NullMarked;
