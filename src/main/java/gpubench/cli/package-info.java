/** The command line: options, commands, printing and exit statuses. */
@NullMarked
package gpubench.cli;

import org.jspecify.annotations.NullMarked;
