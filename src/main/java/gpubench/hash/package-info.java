/** What every hash is made of: words, digests, primes and a CPU reference. */
@NullMarked
package gpubench.hash;

import org.jspecify.annotations.NullMarked;
