package gpubench.run;

import gpubench.bench.Bench;
import gpubench.device.DeviceChoice;
import gpubench.pack.Pack;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run is to do, validated. A null label is taken from the card's name. */
public record RunPlan(
    DeviceChoice devices,
    Bench.Target target,
    Pack pack,
    @Nullable Pack pack2,
    double minutes,
    int batches,
    int datasetMib,
    List<Integer> sweepMib,
    int compileSamples,
    @Nullable String label,
    Path out) {}
