/** The same run on many machines, through the system's ssh or sbatch. */
@NullMarked
package gpubench.fleet;

import org.jspecify.annotations.NullMarked;
