/** Kernel packs: finding, reading, checking and making them. */
@NullMarked
package gpubench.pack;

import org.jspecify.annotations.NullMarked;
