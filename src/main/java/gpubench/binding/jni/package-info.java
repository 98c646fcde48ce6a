/** The drivers through JOCL and JCuda. It only marshals. */
@NullMarked
package gpubench.binding.jni;

import org.jspecify.annotations.NullMarked;
