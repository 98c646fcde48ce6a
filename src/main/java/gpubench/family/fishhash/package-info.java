/** FishHash, over Ethash's kind of dataset. */
@NullMarked
package gpubench.family.fishhash;

import org.jspecify.annotations.NullMarked;
