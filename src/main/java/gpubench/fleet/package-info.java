/**
 * Runs the same benchmark on many machines, through ssh or Slurm, and fetches the results. Start
 * reading at {@link gpubench.fleet.Fleet}.
 */
@NullMarked
package gpubench.fleet;

import org.jspecify.annotations.NullMarked;
