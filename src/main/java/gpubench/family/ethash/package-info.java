/** Ethash, and the cache table and dataset that KawPow and FishHash share with it. */
@NullMarked
package gpubench.family.ethash;

import org.jspecify.annotations.NullMarked;
