/** Ethash, and the cache and dataset that KawPow shares with it. */
@NullMarked
package gpubench.family.ethash;

import org.jspecify.annotations.NullMarked;
