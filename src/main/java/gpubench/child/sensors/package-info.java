/** Samples a card's power, clocks and temperature while a kernel is timed. */
@NullMarked
package gpubench.child.sensors;

import org.jspecify.annotations.NullMarked;
