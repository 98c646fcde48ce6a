package gpubench.results.step;

import java.util.List;

/** Cold compiles of the honest kernel. The first of the process is kept out of the samples. */
public record CompileTiming(
    double medianMs, List<Double> samplesMs, double discardedMs, String version) {}
