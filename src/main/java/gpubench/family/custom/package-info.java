/** Packs whose manifest describes the user's own kernel. */
@NullMarked
package gpubench.family.custom;

import org.jspecify.annotations.NullMarked;
