package gpubench.results;

import gpubench.device.Device;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The binaries in use by pack and program, and the peaks of the process that drives the device. */
public record Usage(
    Map<String, Device.Binary> binaries, long peakDeviceMib, @Nullable Long peakHostMib) {}
