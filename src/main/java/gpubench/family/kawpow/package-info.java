/** KawPow: its program generator and CPU reference. */
@NullMarked
package gpubench.family.kawpow;

import org.jspecify.annotations.NullMarked;
