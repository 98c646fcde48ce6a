/** Rates whose hashes have been checked, and the search for the fastest variant. */
@NullMarked
package gpubench.child.timing;

import org.jspecify.annotations.NullMarked;
