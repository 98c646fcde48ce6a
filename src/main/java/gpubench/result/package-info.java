/** What the device hands back, as plain data. */
@NullMarked
package gpubench.result;

import org.jspecify.annotations.NullMarked;
