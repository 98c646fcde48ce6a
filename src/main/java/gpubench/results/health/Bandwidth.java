package gpubench.results.health;

import org.jspecify.annotations.Nullable;

/**
 * The speed of reading a device's memory in order.
 *
 * @param peakGbPerS twice the memory's clock times its bus width, if the driver gives both
 * @param tableMib the size of the memory that was read
 */
public record Bandwidth(double gbPerS, @Nullable Double peakGbPerS, int tableMib) {}
