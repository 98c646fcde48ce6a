/** The benchmarks behind docs/performance.md. */
@NullMarked
package gpubench.figures;

import org.jspecify.annotations.NullMarked;
