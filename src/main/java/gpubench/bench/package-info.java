/** The calls that a child process answers. */
@NullMarked
package gpubench.bench;

import org.jspecify.annotations.NullMarked;
