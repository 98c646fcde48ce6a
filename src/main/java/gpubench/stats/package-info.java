/** Statistics for timings: time series, confidence intervals, quantiles and significance tests. */
@NullMarked
package gpubench.stats;

import org.jspecify.annotations.NullMarked;
