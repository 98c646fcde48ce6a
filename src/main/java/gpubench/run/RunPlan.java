package gpubench.run;

import gpubench.device.DeviceChoice;
import gpubench.pack.Pack;
import gpubench.task.Target;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run is to do, validated. A null label is taken from the card's name, and null sweep sizes
 * from its cache and memory. {@code precision} is a share of the rate.
 */
public record RunPlan(
    DeviceChoice devices,
    Target target,
    Pack pack,
    @Nullable Pack pack2,
    double minutes,
    @Nullable Double precision,
    int batches,
    int datasetMib,
    @Nullable List<Integer> sweepMib,
    int compileSamples,
    TuningPlan tuning,
    boolean ceiling,
    @Nullable Double pricePerHour,
    @Nullable String label,
    Path out) {}
