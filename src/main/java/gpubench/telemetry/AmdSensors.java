package gpubench.telemetry;

import gpubench.device.DeviceInfo;
import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The amdgpu driver's files. They tell neither throttle reasons nor other processes. */
record AmdSensors(Path card) implements Sensors {
  static Optional<Sensors> of(DeviceInfo device, Path root) {
    return Optional.ofNullable(device.pciAddress())
        .map(root.resolve("sys/bus/pci/devices")::resolve)
        .filter(card -> Folders.systemValue(card.resolve("vendor")).equals("0x1002"))
        .map(AmdSensors::new);
  }

  @Override
  public String source() {
    return "amdgpu";
  }

  @Override
  public Reading read() {
    return new Reading(
        monitor(1e6, "freq1_input"),
        monitor(1e6, "freq2_input"),
        // The hottest point where the card has that sensor, else the edge.
        monitor(1e3, "temp2_input", "temp1_input"),
        monitor(1e6, "power1_average", "power1_input"),
        monitor(1e6, "power1_cap"),
        first(Stream.of(card.resolve("mem_info_vram_used")), 1 << 20),
        monitor(1e6, "energy1_input"),
        null,
        null);
  }

  private @Nullable Double monitor(double divisor, String... files) {
    return first(
        Folders.list(card.resolve("hwmon"), "hwmon*").stream()
            .flatMap(folder -> Stream.of(files).map(folder::resolve)),
        divisor);
  }

  private static @Nullable Double first(Stream<Path> files, double divisor) {
    return files
        .map(Folders::systemValue)
        .filter(text -> text.matches("[1-9]\\d*"))
        .findFirst()
        .map(text -> Double.parseDouble(text) / divisor)
        .orElse(null);
  }
}
