package gpubench.results.step;

import java.util.List;

/** One compiler's times for the honest kernel. Its first compile warms it up, and is discarded. */
public record CompileTiming(
    double medianMs, List<Double> samplesMs, double discardedMs, String version) {}
