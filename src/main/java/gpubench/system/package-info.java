/** Files, folders, progress reports and facts about this machine. */
@NullMarked
package gpubench.system;

import org.jspecify.annotations.NullMarked;
