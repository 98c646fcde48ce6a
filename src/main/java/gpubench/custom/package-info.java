/** Packs whose manifest describes the user's own kernel. */
@NullMarked
package gpubench.custom;

import org.jspecify.annotations.NullMarked;
