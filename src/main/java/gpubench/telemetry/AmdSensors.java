package gpubench.telemetry;

import gpubench.device.DeviceInfo;
import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The amdgpu driver's files. They tell neither throttle reasons nor other processes. */
record AmdSensors(Path card) implements Sensors {
  private static final Pattern LEVEL = Pattern.compile("(?i)(\\d+)mhz");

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
        null,
        Optional.of(Folders.systemValue(card.resolve("gpu_busy_percent")))
            .filter(text -> text.matches("\\d+"))
            .map(Double::valueOf)
            .orElse(null),
        new Reading.Normal(
            highestMhz("pp_dpm_sclk"),
            highestMhz("pp_dpm_mclk"),
            monitor(1e6, "power1_cap_default")));
  }

  /** The file has a line such as "2: 2100Mhz *" for each level. */
  private @Nullable Double highestMhz(String file) {
    return LEVEL
        .matcher(Folders.systemValue(card.resolve(file)))
        .results()
        .map(level -> Double.valueOf(level.group(1)))
        .max(Double::compare)
        .orElse(null);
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
