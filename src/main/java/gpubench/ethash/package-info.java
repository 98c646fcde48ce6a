/** Ethash, and the cache and dataset that KawPow shares with it. */
@NullMarked
package gpubench.ethash;

import org.jspecify.annotations.NullMarked;
