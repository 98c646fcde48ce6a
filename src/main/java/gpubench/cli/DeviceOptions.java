package gpubench.cli;

import gpubench.device.DeviceChoice;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.run.option.Converter;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Which device. */
final class DeviceOptions {
  @Option(
      names = "--lane",
      converter = LaneName.class,
      paramLabel = "LANE",
      description = "auto, cuda or opencl (auto).")
  private Optional<Lane.Name> lane = Optional.empty();

  @Option(
      names = "--device",
      converter = Numbered.class,
      paramLabel = "N",
      description =
          "The device, as 'devices' numbers it within the lane; for run, study and gate also all"
              + " (the first plug-in card).")
  private DeviceChoice number = new DeviceChoice(null, null, false);

  DeviceChoice any() {
    return new DeviceChoice(lane.orElse(null), number.index(), number.all());
  }

  /** Chooses the pack's lane if it has kernels for only one. */
  DeviceChoice suiting(Pack pack) {
    lane.ifPresent(pack::requireKernelsFor);
    Set<Lane.Name> lanes = pack.spec().recipes().keySet();
    return lanes.size() == 1
        ? new DeviceChoice(lanes.iterator().next(), number.index(), number.all())
        : any();
  }

  /** Refuses {@code all}, for a command that drives one device. */
  static DeviceChoice single(DeviceChoice choice) {
    if (choice.all()) {
      throw Text.invalid(
          "--device", "all", "one device's number, since only run, study and gate take all");
    }
    return choice;
  }

  static final class LaneName implements Converter<Optional<Lane.Name>> {
    @Override
    public Optional<Lane.Name> read(Setting setting) {
      Optional<Lane.Name> named =
          Stream.of(Lane.Name.values()).filter(name -> setting.is(Text.word(name))).findFirst();
      if (named.isEmpty() && !setting.is("auto")) {
        throw setting.invalid("auto, cuda or opencl");
      }
      return named;
    }
  }

  static final class Numbered implements Converter<DeviceChoice> {
    @Override
    public DeviceChoice read(Setting setting) {
      return new DeviceChoice(
          null, setting.is("all") ? null : setting.integer(0, 9999), setting.is("all"));
    }
  }
}
