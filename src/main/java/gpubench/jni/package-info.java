/** The drivers through JOCL and JCuda. It only marshals. */
@NullMarked
package gpubench.jni;

import org.jspecify.annotations.NullMarked;
