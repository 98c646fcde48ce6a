/**
 * The command line. {@link gpubench.cli.Main} parses it and runs one of the classes named *Command.
 * A command turns its options into typed records, calls the other packages, and prints the result.
 */
@NullMarked
package gpubench.cli;

import org.jspecify.annotations.NullMarked;
