package gpubench.child.sensors;

import gpubench.child.cuda.NvmlApi;
import gpubench.device.DeviceInfo;
import gpubench.results.Reading;
import gpubench.results.health.DriverRecords;
import gpubench.results.health.Transfer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** One card's sensors. Reading them changes nothing on the card. */
public interface Sensors {
  /** Returns "nvml" or "amdgpu". */
  String source();

  /** Reads the card. Unless gpubench has {@code opened} it, every process on it is another's. */
  Reading read(boolean opened);

  DriverRecords faultRecords();

  /** Returns the PCIe link as it is now. An idle card lowers its link's generation and width. */
  Optional<Transfer.Link> link();

  /** Returns the device's sensors, if it has any. */
  static Optional<Sensors> of(DeviceInfo device, Supplier<NvmlApi> nvml, Path root) {
    if (device.kind() != DeviceInfo.Kind.GPU) {
      return Optional.empty();
    }
    Path card =
        root.resolve("sys/bus/pci/devices/" + Objects.toString(device.pciAddress(), "none"));
    return AmdSensors.isAmds(card)
        ? Optional.of(new AmdSensors(card, device.integrated()))
        : NvmlSensors.of(device, nvml, card);
  }
}
