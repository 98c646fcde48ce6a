/** The warpmix hash of docs/warpmix.md: its program generator and CPU reference. */
@NullMarked
package gpubench.family.warpmix;

import org.jspecify.annotations.NullMarked;
