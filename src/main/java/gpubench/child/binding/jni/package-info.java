/** The binding through JOCL and JCuda. It converts arguments and decides nothing. */
@NullMarked
package gpubench.child.binding.jni;

import org.jspecify.annotations.NullMarked;
