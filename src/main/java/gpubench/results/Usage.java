package gpubench.results;

import gpubench.device.Device;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The compiled kernels, by pack and role, and the child JVM's peak use of memory. */
public record Usage(
    Map<String, Device.Binary> binaries, long peakDeviceMib, @Nullable Long peakHostMib) {}
