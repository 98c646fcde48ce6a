/** The drivers through JOCL and JCuda. It only marshals. */
@NullMarked
package gpubench.child.binding.jni;

import org.jspecify.annotations.NullMarked;
