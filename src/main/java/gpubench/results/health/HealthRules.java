package gpubench.results.health;

import gpubench.device.DeviceInfo;
import gpubench.results.Rate;
import gpubench.results.Telemetry;
import gpubench.results.health.Check.Name;
import gpubench.stats.Statistics;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns each finding of a health check into a {@link Check}. Every threshold is here, and none
 * depends on the card's model. A finding that is missing gives "unknown", and never "pass".
 */
public final class HealthRules {
  private static final double LEAST_SHARE_TESTED = 0.7;
  // Published figures of healthy NVIDIA cards range from 66% to 95% of their peak.
  private static final double LEAST_SHARE_OF_THE_PEAK = 0.6;
  // A figure that exceeds a physical limit by this factor shows that the limit does not apply.
  private static final double BEYOND_THE_LIMIT = 1.05;
  private static final int LEAST_TABLE_OVER_CACHE = 4;
  // A healthy card's boost clock gives way by a few percent as it warms up.
  private static final double MOST_FALL_OF_THE_RATE = 0.1;
  private static final double LEAST_SECONDS_FOR_A_TREND = 10;
  private static final int LEAST_POINTS_FOR_A_TREND = 20;
  // This is what one lane of PCIe 3 carries, as on a mining rig's riser.
  private static final double LEAST_TRANSFER_GB_PER_S = 1;
  private static final int LEAST_LANES = 4;
  private static final int ERRORS_NAMED = 3;

  private HealthRules() {}

  public static Check memory(MemoryFindings test, DeviceInfo device) {
    String tested = test.testedMib() + " of " + test.totalMib() + " MiB";
    if (test.errors() > 0) {
      return Name.MEMORY.fails(
          "A pattern test of %s read %s back wrong. Address %s.",
          tested,
          Text.count(test.errors(), "word", "words"),
          test.firstErrors().stream()
              .limit(ERRORS_NAMED)
              .map(MemoryFindings.WrongWord::inWords)
              .collect(Collectors.joining(", ")));
    }
    if (device.isPlugInCard() && test.testedMib() < LEAST_SHARE_TESTED * test.totalMib()) {
      return Name.MEMORY.warns(
          "Only %s were free to be tested, so something else holds the card's memory. The free"
              + " part had no error.",
          tested);
    }
    String rest = device.isPlugInCard() ? "" : " The rest was left to the host, which shares it.";
    return Name.MEMORY.passes(
        "%s held %s patterns with no error.%s", tested, test.patterns(), rest);
  }

  /** {@code timerIsDoubtful} says that the wall clock has contradicted the device's timer. */
  public static Check bandwidth(Bandwidth bandwidth, DeviceInfo device, boolean timerIsDoubtful) {
    String reads = "Reading the memory in order reached " + gbPerS(bandwidth.gbPerS());
    Double peak = bandwidth.peakGbPerS();
    if (timerIsDoubtful) {
      return Name.BANDWIDTH.isUnknown(
          "%s by the device's timer, but the wall clock contradicts that timer.", reads);
    }
    if (peak == null) {
      return Name.BANDWIDTH.isUnknown(
          "%s. The driver gives no peak for this device to compare that with.", reads);
    }
    double share = bandwidth.gbPerS() / peak;
    reads += ", which is " + percent(share) + " of the card's peak of " + gbPerS(peak);
    if (share < LEAST_SHARE_OF_THE_PEAK) {
      return Name.BANDWIDTH.warns(
          "%s. A healthy card reaches at least %s.", reads, percent(LEAST_SHARE_OF_THE_PEAK));
    }
    if (1024L * bandwidth.tableMib() < LEAST_TABLE_OVER_CACHE * device.cacheKib()) {
      return Name.BANDWIDTH.isUnknown(
          "%s. Only %s MiB were free to be read, so the cache may have raised that figure.",
          reads, bandwidth.tableMib());
    }
    return share > BEYOND_THE_LIMIT
        ? Name.BANDWIDTH.isUnknown("%s, so the driver's figures for the peak are wrong.", reads)
        : Name.BANDWIDTH.passes("%s.", reads);
  }

  /** Judges the sustained load, whose hashes have proved right. */
  public static List<Check> load(Rate rate) {
    Check hashes =
        Name.HASHES.passes(
            "The kernel passed its test vectors, and then hashed a dataset of %s for %s. The CPU"
                + " recomputed %s of those hashes, and all were right.",
            Text.size(rate.datasetMib()), seconds(rate), rate.checks().checkedHashes());
    return List.of(hashes, steadyRate(rate), temperature(rate), clocks(rate), powerLimit(rate));
  }

  private static Check steadyRate(Rate rate) {
    Statistics spread = rate.spread().orElse(null);
    String doubt = rate.caveats().doubtful();
    if (doubt != null) {
      return Name.STEADY_RATE.isUnknown("The rate cannot be trusted, since %s.", doubt);
    }
    if (spread == null
        || spread.points() < LEAST_POINTS_FOR_A_TREND
        || Math.round(secondsOf(rate)) < LEAST_SECONDS_FOR_A_TREND) {
      return Name.STEADY_RATE.isUnknown(
          "A load of %s is too short to show whether the rate falls.", seconds(rate));
    }
    String change =
        String.format(
            "The hash rate was %s %s at the end of a load of %s than at its start",
            percent(Math.abs(spread.drift())),
            spread.drift() < 0 ? "lower" : "higher",
            seconds(rate));
    if (spread.drift() > -MOST_FALL_OF_THE_RATE) {
      return Name.STEADY_RATE.passes("%s.", change);
    }
    return spread.drifted()
        ? Name.STEADY_RATE.warns("%s.", change)
        : Name.STEADY_RATE.isUnknown("%s, but it varied too much to tell a trend.", change);
  }

  private static Check temperature(Rate rate) {
    Telemetry sensors = rate.telemetry();
    Telemetry.Range celsius = sensors == null ? null : sensors.during().get("celsius");
    String reached =
        celsius == null ? "" : " It reached " + Text.fixed(celsius.max(), 0) + " degrees Celsius.";
    if (sensors != null && sensors.throttleReasons().contains(Telemetry.TEMPERATURE)) {
      return Name.TEMPERATURE.warns("The card slowed itself down because of heat.%s", reached);
    }
    if (sensors == null || sensors.throttled() == null) {
      return Name.TEMPERATURE.isUnknown(
          "The driver does not say whether heat slows the device.%s", reached);
    }
    return Name.TEMPERATURE.passes(
        "Heat did not slow the card in a load of %s.%s", seconds(rate), reached);
  }

  /**
   * Warns if the driver lowered the clocks for any reason other than heat or the power limit, which
   * have their own checks.
   */
  private static Check clocks(Rate rate) {
    Telemetry sensors = rate.telemetry();
    List<String> causes = new ArrayList<>(sensors == null ? List.of() : sensors.throttleReasons());
    causes.removeAll(List.of(Telemetry.TEMPERATURE, Telemetry.POWER_CAP));
    if (!causes.isEmpty()) {
      return Name.CLOCKS.warns("The card was slowed under load by: %s.", String.join(", ", causes));
    }
    Telemetry.Range core = sensors == null ? null : sensors.during().get("core_mhz");
    if (sensors == null || core == null) {
      return Name.CLOCKS.isUnknown("The driver does not give the device's clocks.");
    }
    String ran = "The core ran at " + Text.fixed(core.mean(), 0) + " MHz under load";
    return sensors.throttleReasons().isEmpty()
        ? Name.CLOCKS.passes("%s, and the sensors showed no slowdown.", ran)
        : Name.CLOCKS.isUnknown(
            "%s. Heat or the power limit slowed it, which may hide other causes.", ran);
  }

  private static Check powerLimit(Rate rate) {
    Telemetry sensors = rate.telemetry();
    if (sensors != null && sensors.loweredLimit().isPresent()) {
      boolean slowed = sensors.limitThatSlowedIt().isPresent();
      return Name.POWER_LIMIT.warns(
          "%s %s",
          sensors.loweredLimit().get(),
          slowed
              ? "That limit slowed the card."
              : "This load stayed below it, but others may not.");
    }
    Double limit = sensors == null ? null : sensors.before().powerLimitWatts();
    Double usual = sensors == null ? null : sensors.before().defaultLimitWatts();
    if (limit == null || usual == null) {
      return Name.POWER_LIMIT.isUnknown(
          "The driver does not give the power limit and its default.");
    }
    return Name.POWER_LIMIT.passes(
        "The power limit is %s W, and the default is %s W.",
        Text.fixed(limit, 0), Text.fixed(usual, 0));
  }

  /**
   * {@code signs} are the sentences about other use that were noted outside the load. {@code
   * sensors} are those of the load, if it ran.
   */
  public static Check otherUsers(List<String> signs, @Nullable Telemetry sensors) {
    List<String> sentences = new ArrayList<>(signs);
    Integer processes = sensors == null ? null : sensors.otherProcesses();
    if (processes != null && processes > 0) {
      String others = Text.count(processes, "other process", "other processes");
      sentences.add("The driver listed " + others + " on the card during the load.");
    }
    if (!sentences.isEmpty()) {
      return Name.OTHER_USERS.warns("%s", String.join(" ", sentences));
    }
    return processes == null
        ? Name.OTHER_USERS.isUnknown("The driver gave no list of the device's processes.")
        : Name.OTHER_USERS.passes("The driver listed no other process on the card.");
  }

  /** Judges the driver's records from before the tests and from after them. */
  public static List<Check> records(DriverRecords before, DriverRecords after) {
    return List.of(
        later(ecc(null, before.ecc()), ecc(before.ecc(), after.ecc())),
        later(retiredPages(before.retiredPages()), retiredPages(after.retiredPages())),
        later(remappedRows(before.remappedRows()), remappedRows(after.remappedRows())));
  }

  /** A problem in the earlier records still stands if the driver has stopped answering. */
  private static Check later(Check before, Check after) {
    return before.isAProblem() && after.result() == Check.Result.UNKNOWN ? before : after;
  }

  private static Check ecc(DriverRecords.@Nullable Ecc before, DriverRecords.@Nullable Ecc after) {
    if (after == null) {
      return Name.ECC.isUnknown("The driver gives no ECC counts. The device may have no ECC.");
    }
    if (after.uncorrected() > 0) {
      return Name.ECC.fails(
          "The driver has counted %s since it was loaded.",
          Text.count(after.uncorrected(), "uncorrectable ECC error", "uncorrectable ECC errors"));
    }
    if (before != null && after.corrected() > before.corrected()) {
      return Name.ECC.warns(
          "ECC had to correct %s during this check.",
          Text.count(after.corrected() - before.corrected(), "error", "errors"));
    }
    String earlier = "";
    if (after.corrected() > 0) {
      earlier += " It had corrected " + after.corrected() + " before.";
    }
    Long inItsLife = after.uncorrectedInItsLife();
    if (inItsLife != null && inItsLife > 0) {
      earlier += " Earlier in the card's life, " + inItsLife + " could not be corrected.";
    }
    return Name.ECC.passes("ECC found no error during this check.%s", earlier);
  }

  private static Check retiredPages(DriverRecords.@Nullable Repairs pages) {
    if (pages == null) {
      return Name.RETIRED_PAGES.isUnknown("The driver gives no count of retired memory pages.");
    }
    String retired =
        "The card has retired " + Text.count(pages.count(), "memory page", "memory pages");
    if (pages.exhausted()) {
      return Name.RETIRED_PAGES.fails("%s, and cannot be relied on to retire more.", retired);
    }
    return pages.pending()
        ? Name.RETIRED_PAGES.warns("%s, and a bad page stays in use until it is reset.", retired)
        : Name.RETIRED_PAGES.passes("%s.", retired);
  }

  private static Check remappedRows(DriverRecords.@Nullable Repairs rows) {
    if (rows == null) {
      return Name.REMAPPED_ROWS.isUnknown("The driver gives no count of remapped memory rows.");
    }
    String remapped =
        "The card has remapped " + Text.count(rows.count(), "memory row", "memory rows");
    if (rows.exhausted()) {
      return Name.REMAPPED_ROWS.fails("%s, and reports that a remapping has failed.", remapped);
    }
    String pending = " A remapping waits for the next reset, which does not affect new work.";
    return Name.REMAPPED_ROWS.passes("%s.%s", remapped, rows.pending() ? pending : "");
  }

  public static Check transfer(Transfer transfer, DeviceInfo device) {
    if (!transfer.intact()) {
      return Name.TRANSFER.fails("Data that was copied to the device came back changed.");
    }
    String copies =
        String.format(
            "Copies reached %s to the device and %s back",
            gbPerS(transfer.toDeviceGbPerS()), gbPerS(transfer.fromDeviceGbPerS()));
    double slower = Math.min(transfer.toDeviceGbPerS(), transfer.fromDeviceGbPerS());
    return device.isPlugInCard() && slower < LEAST_TRANSFER_GB_PER_S
        ? Name.TRANSFER.warns("%s, which is less than one lane of PCIe 3 carries.", copies)
        : Name.TRANSFER.passes("%s, and the data was intact.", copies);
  }

  public static Check link(Transfer transfer) {
    Transfer.Link link = transfer.link();
    if (link == null) {
      return Name.PCIE_LINK.isUnknown("The driver reports no PCIe link for this device.");
    }
    String ran = "Under load the link ran at PCIe " + link.generation() + " x" + link.lanes();
    if (transfer.toDeviceGbPerS() > BEYOND_THE_LIMIT * link.gbPerS()) {
      // A GH200 reports one lane, and sends its data over NVLink.
      return Name.PCIE_LINK.isUnknown(
          "%s by the driver's account, but copies were faster than such a link allows.", ran);
    }
    if (link.generation() < link.possibleGeneration() || link.lanes() < link.possibleLanes()) {
      return Name.PCIE_LINK.warns(
          "%s, although the card and its slot support PCIe %s x%s.",
          ran, link.possibleGeneration(), link.possibleLanes());
    }
    // Hosts with many cards commonly give each card half of its lanes.
    if (link.lanes() < Math.max(LEAST_LANES, link.cardLanes() / 2)) {
      return Name.PCIE_LINK.warns("%s, since the card's slot has so few lanes.", ran);
    }
    return Name.PCIE_LINK.passes("%s, which is the most that the card and its slot support.", ran);
  }

  private static String gbPerS(double value) {
    return Text.figure(value, 0) + " GB/s";
  }

  private static String percent(double share) {
    return Text.fixed(100 * share, share < 0.01 ? 1 : 0) + "%";
  }

  private static String seconds(Rate rate) {
    return Text.figure(secondsOf(rate), 0) + " s";
  }

  /** The launches' own times leave out the gaps between them, which the wall clock includes. */
  private static double secondsOf(Rate rate) {
    Rate.Timing timing = rate.timing();
    return Math.max(timing.seconds(), timing.hashes() / 1e6 / timing.wallMhashPerS());
  }
}
