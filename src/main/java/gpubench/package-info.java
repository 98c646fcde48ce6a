/**
 * gpubench measures memory-hard hashes on GPUs, and checks every figure that it reports.
 *
 * <p>It runs as two processes, because drivers crash and hang. The <em>parent</em> reads the
 * options and writes every result file. It starts a <em>child</em> JVM, which drives the device,
 * and sends it one task at a time. A command starts in {@code cli.Main}.
 *
 * <p>docs/development.md lists the packages, and follows one run through them.
 */
@NullMarked
package gpubench;

import org.jspecify.annotations.NullMarked;
