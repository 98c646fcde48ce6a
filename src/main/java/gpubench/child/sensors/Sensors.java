package gpubench.child.sensors;

import gpubench.child.cuda.NvmlApi;
import gpubench.device.DeviceInfo;
import gpubench.results.Reading;
import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** One card's sensors. Reading them changes nothing on the card. */
public interface Sensors {
  /** Returns "nvml" or "amdgpu". */
  String source();

  /** Reads the card. Unless gpubench has {@code opened} it, every process on it is another's. */
  Reading read(boolean opened);

  /** Returns the device's sensors, if it has any. */
  static Optional<Sensors> of(DeviceInfo device, Supplier<NvmlApi> nvml, Path root) {
    if (device.kind() != DeviceInfo.Kind.GPU) {
      return Optional.empty();
    }
    if (device.pciAddress() != null) {
      Path card = root.resolve("sys/bus/pci/devices").resolve(device.pciAddress());
      if (Folders.systemValue(card.resolve("vendor")).equals("0x1002")) {
        return Optional.of(new AmdSensors(card, device.integrated()));
      }
    }
    return NvmlSensors.of(device, nvml);
  }
}
