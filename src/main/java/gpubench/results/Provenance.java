package gpubench.results;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.device.Device;
import gpubench.system.Host;
import gpubench.system.Version;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The software and host of a run. Releasing a pack adds its binaries and the peaks of memory. */
public record Provenance(
    @JsonUnwrapped Version gpubench,
    Host host,
    @Nullable Map<String, Device.Binary> binaries,
    @Nullable Long peakDeviceMib,
    @Nullable Long peakHostMib,
    Map<String, Double> stepSeconds) {
  /** The compiled kernels, by pack and role, and the child JVM's peak use of memory. */
  public record Usage(
      Map<String, Device.Binary> binaries, long peakDeviceMib, @Nullable Long peakHostMib) {}

  public static Provenance ofThisProcess() {
    return new Provenance(Version.current(), Host.here(), null, null, null, Map.of());
  }

  public Provenance plusSeconds(String step, double seconds) {
    Map<String, Double> sums = new LinkedHashMap<>(stepSeconds);
    sums.merge(step, seconds, Double::sum);
    return new Provenance(gpubench, host, binaries, peakDeviceMib, peakHostMib, sums);
  }

  public Provenance plus(Usage usage) {
    Map<String, Device.Binary> all = new TreeMap<>(usage.binaries());
    Optional.ofNullable(binaries).ifPresent(all::putAll);
    return new Provenance(
        gpubench, host, all, usage.peakDeviceMib(), usage.peakHostMib(), stepSeconds);
  }

  /** Adds the parent JVM's peak of host memory to the child's. */
  public Provenance plusOwnPeak() {
    Long own = Host.peakResidentMib().orElse(null);
    Long both = own == null || peakHostMib == null ? null : own + peakHostMib;
    return new Provenance(gpubench, host, binaries, peakDeviceMib, both, stepSeconds);
  }
}
