/** Autolykos v2: its table's size, its recipe and its CPU reference. */
@NullMarked
package gpubench.family.autolykos2;

import org.jspecify.annotations.NullMarked;
