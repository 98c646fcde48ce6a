package gpubench.child.sensors;

import gpubench.results.Reading;
import gpubench.results.Telemetry;
import gpubench.results.health.DriverRecords;
import gpubench.results.health.Transfer;
import gpubench.system.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An AMD card's sensors, from the amdgpu driver's files in /sys. They do not list processes, and
 * the only throttle reason that they show is heat. An {@code integrated} GPU shares its power with
 * the CPU, so neither its watts nor a low clock say anything about the GPU alone.
 */
record AmdSensors(Path card, boolean integrated) implements Sensors {
  private static final List<String> THERMOMETERS = List.of("temp1", "temp2", "temp3");
  // A card that is held at its temperature limit reads a little below it.
  private static final double MARGIN_CELSIUS = 2;
  private static final Pattern LEVEL = Pattern.compile("(?i)(\\d+)mhz");

  // The transfers a second of PCIe's generations, as Linux writes them without their decimals.
  private static final List<Long> GIGATRANSFERS_BY_GENERATION = List.of(2L, 5L, 8L, 16L, 32L, 64L);

  static boolean isAmds(Path pciDevice) {
    return Folders.systemValue(pciDevice.resolve("vendor")).equals("0x1002");
  }

  @Override
  public String source() {
    return "amdgpu";
  }

  @Override
  public Reading read(boolean opened) {
    OptionalLong busy = Folders.systemNumber(card.resolve("gpu_busy_percent"), "");
    return new Reading(
        hwmon(1e6, "freq1_input"),
        hwmon(1e6, "freq2_input"),
        // The hottest point where the card has that sensor, else the edge.
        hwmon(1e3, "temp2_input", "temp1_input"),
        integrated ? null : hwmon(1e6, "power1_average", "power1_input"),
        hwmon(1e6, "power1_cap"),
        first(Stream.of(card.resolve("mem_info_vram_used")), 1 << 20),
        integrated ? null : hwmon(1e6, "energy1_input"),
        null,
        isAtTemperatureLimit() ? List.of(Telemetry.TEMPERATURE) : null,
        busy.isPresent() ? (double) busy.getAsLong() : null,
        null,
        new Reading.Normal(
            integrated ? null : highestMhz("pp_dpm_sclk"),
            integrated ? null : highestMhz("pp_dpm_mclk"),
            hwmon(1e6, "power1_cap_default")));
  }

  @Override
  public DriverRecords faultRecords() {
    Path counts = card.resolve("ras/umc_err_count");
    OptionalLong corrected = Folders.systemNumber(counts, "ce:");
    OptionalLong uncorrected = Folders.systemNumber(counts, "ue:");
    if (corrected.isEmpty() || uncorrected.isEmpty()) {
      return DriverRecords.NONE;
    }
    // Each bad page has a line that ends in R if it is retired, P if that is pending, or F if that
    // has failed.
    Path badPages = card.resolve("ras/gpu_vram_bad_pages");
    List<String> pages = Folders.systemValue(badPages).lines().toList();
    DriverRecords.Repairs retired =
        new DriverRecords.Repairs(
            pages.size(),
            pages.stream().anyMatch(page -> page.endsWith("P")),
            pages.stream().anyMatch(page -> page.endsWith("F")));
    return new DriverRecords(
        new DriverRecords.Ecc(corrected.getAsLong(), uncorrected.getAsLong(), null),
        Files.isReadable(badPages) ? retired : null,
        null);
  }

  @Override
  public Optional<Transfer.Link> link() {
    // The GPU sits behind bridges on its own board. The link to the host is the outermost one's.
    Path edge = card;
    while (isAmds(edge.resolve(".."))) {
      edge = edge.resolve("..");
    }
    Path slot = edge.resolve("..");
    int cardLanes = number(edge.resolve("max_link_width"));
    Transfer.Link link =
        new Transfer.Link(
            generation(edge.resolve("current_link_speed")),
            number(edge.resolve("current_link_width")),
            Math.min(
                generation(edge.resolve("max_link_speed")),
                generation(slot.resolve("max_link_speed"))),
            Math.min(cardLanes, number(slot.resolve("max_link_width"))),
            cardLanes);
    boolean known = link.generation() > 0 && link.lanes() > 0 && link.possibleGeneration() > 0;
    return known && !integrated ? Optional.of(link) : Optional.empty();
  }

  /** Returns the PCIe generation of a speed such as "16.0 GT/s PCIe", or 0 if it is unknown. */
  private static int generation(Path speed) {
    return GIGATRANSFERS_BY_GENERATION.indexOf((long) number(speed)) + 1;
  }

  private static int number(Path file) {
    return (int) Folders.systemNumber(file, "").orElse(0);
  }

  /** The edge, the hottest point and the memory each have a limit at which the card slows down. */
  private boolean isAtTemperatureLimit() {
    for (String thermometer : THERMOMETERS) {
      Double celsius = hwmon(1e3, thermometer + "_input");
      Double limit = hwmon(1e3, thermometer + "_crit");
      if (celsius != null && limit != null && celsius >= limit - MARGIN_CELSIUS) {
        return true;
      }
    }
    return false;
  }

  /** The file has a line such as "2: 2100Mhz *" for each level. */
  private @Nullable Double highestMhz(String file) {
    Stream<MatchResult> levels = LEVEL.matcher(Folders.systemValue(card.resolve(file))).results();
    return levels.map(level -> Double.valueOf(level.group(1))).max(Double::compare).orElse(null);
  }

  /** Returns the first value above 0 among the hwmon files of those names. */
  private @Nullable Double hwmon(double divisor, String... files) {
    Stream<Path> folders = Folders.list(card.resolve("hwmon"), "hwmon*").stream();
    return first(folders.flatMap(folder -> Stream.of(files).map(folder::resolve)), divisor);
  }

  private static @Nullable Double first(Stream<Path> files, double divisor) {
    Stream<String> values =
        files.map(Folders::systemValue).filter(text -> text.matches("[1-9]\\d*"));
    return values.findFirst().map(text -> Double.parseDouble(text) / divisor).orElse(null);
  }
}
