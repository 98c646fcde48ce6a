/** KawPow: its program generator and CPU reference. */
@NullMarked
package gpubench.kawpow;

import org.jspecify.annotations.NullMarked;
