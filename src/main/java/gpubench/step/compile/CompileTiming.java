package gpubench.step.compile;

import java.util.List;

/** Cold compiles of the honest kernel. The first of the process is kept out of the samples. */
record CompileTiming(double medianMs, List<Double> samplesMs, double discardedMs, String version) {}
