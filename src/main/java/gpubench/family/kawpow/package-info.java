/** KawPow, with the generator of its random programs. */
@NullMarked
package gpubench.family.kawpow;

import org.jspecify.annotations.NullMarked;
