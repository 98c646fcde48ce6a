/** Sends runs home by HTTP PUT. Nothing else in gpubench opens a connection. */
@NullMarked
package gpubench.upload;

import org.jspecify.annotations.NullMarked;
