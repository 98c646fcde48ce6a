/** What the build runs. None of it is in the jar. */
@NullMarked
package gpubench.build;

import org.jspecify.annotations.NullMarked;
