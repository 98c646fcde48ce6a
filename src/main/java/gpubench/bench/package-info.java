/** The gate and the measurements, on one device and in one process. */
@NullMarked
package gpubench.bench;

import org.jspecify.annotations.NullMarked;
