/** Files, folders and the facts of this machine. */
@NullMarked
package gpubench.system;

import org.jspecify.annotations.NullMarked;
