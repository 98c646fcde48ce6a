/** The device's side of compile timings. */
@NullMarked
package gpubench.compiler;

import org.jspecify.annotations.NullMarked;
