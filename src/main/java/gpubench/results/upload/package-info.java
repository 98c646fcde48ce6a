/** Sends runs home by HTTP PUT. Nothing else in gpubench opens a connection. */
@NullMarked
package gpubench.results.upload;

import org.jspecify.annotations.NullMarked;
