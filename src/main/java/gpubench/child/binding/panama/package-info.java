/** The binding through java.lang.foreign. It marshals calls and decides nothing. */
@NullMarked
package gpubench.child.binding.panama;

import org.jspecify.annotations.NullMarked;
