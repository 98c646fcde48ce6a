/** A card's sensors, sampled while it is timed. */
@NullMarked
package gpubench.telemetry;

import org.jspecify.annotations.NullMarked;
