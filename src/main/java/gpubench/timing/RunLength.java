package gpubench.timing;

import org.jspecify.annotations.Nullable;

/** How long to time: that many seconds, or until the rate is known to within {@code precision}. */
public record RunLength(double seconds, @Nullable Double precision) {}
