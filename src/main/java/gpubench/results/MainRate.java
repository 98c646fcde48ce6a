package gpubench.results;

import gpubench.device.DeviceInfo;
import gpubench.pack.Packs;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The raw run. Its rate is the run's own, so its ceiling and sensors stand at the top level. */
public record MainRate(
    Outcome<Rate> raw, Outcome<Ceiling> ceiling, Outcome<Telemetry> telemetry, @Nullable Cost cost)
    implements StepResult {
  public static final String NAME = "raw";

  public record Cost(double pricePerHour, @Nullable Double perTerahash) {}

  public static MainRate of(Outcome<Rate> raw, Outcome<Ceiling> ceiling, double pricePerHour) {
    Outcome<Telemetry> sensors =
        raw.figures()
            .map(Rate::telemetry)
            .map(Outcome::of)
            .orElse(
                Outcome.ofSkipped(
                    raw.value() != null
                        ? "neither NVML nor amdgpu has sensors for this device"
                        : "the raw run has no figures"));
    return new MainRate(raw.map(rate -> rate.with(null, null)), ceiling, sensors, null)
        .at(pricePerHour);
  }

  /** A price of 0 is unknown. A marked rate has no cost. */
  public MainRate at(double pricePerHour) {
    Double perTerahash = trustedRate().map(rate -> perTerahash(pricePerHour, rate)).orElse(null);
    return new MainRate(
        raw, ceiling, telemetry, pricePerHour > 0 ? new Cost(pricePerHour, perTerahash) : null);
  }

  public Optional<Rate> rate() {
    return Rate.of(raw).map(rate -> rate.with(telemetry.value(), ceiling));
  }

  public double pricePerHour() {
    return cost == null ? 0 : cost.pricePerHour();
  }

  /** Returns the price of 10^12 hashes, or 0 if that is unknown. */
  public double perTerahash() {
    return Optional.ofNullable(at(pricePerHour()).cost).map(Cost::perTerahash).orElse(0.0);
  }

  /** As "1.20 J per Mhash". */
  public String energyInWords(Rate rate) {
    return Text.figure(joulesPerMhash() / rate.unit().of(1), 2)
        + Rate.mark(rate)
        + " J per "
        + rate.unit().word();
  }

  /** Says what 10^12 hashes cost, or 10^6 of those with memory of their own. */
  public String costInWords() {
    boolean slow = rate().map(Rate::inFlight).isPresent();
    return String.format(
        "10^%s hashes cost %s at %s an hour",
        slow ? 6 : 12,
        Text.figure(perTerahash() / (slow ? 1e6 : 1), 2),
        Text.figure(pricePerHour(), 2));
  }

  /** Returns 0 if the energy is unknown. */
  public double mhashPerJoule() {
    return joulesPerMhash() > 0 ? 1 / joulesPerMhash() : 0;
  }

  @Override
  public void describe(Run run, Description out) {
    rate()
        .ifPresent(
            rate -> {
              out.rate(NAME, rate);
              addDoubts(rate, run.option("precision"), out.doubts);
              addCurves(rate, out.curves);
              Optional.ofNullable(rate.caveats().doubtful())
                  .ifPresent(why -> out.findings.add("The rate is doubtful, since " + why + "."));
              Optional.ofNullable(rate.caveats().unverified())
                  .ifPresent(why -> out.findings.add("The rate is unverified, since " + why + "."));
            });
    Optional<Ceiling> probed =
        trustedRate().flatMap(Rate::probed).filter(found -> found.fraction() > 0);
    probed.map(Ceiling::verdict).ifPresent(out.findings::add);
    trustedRate()
        .filter(Rate::usesPerHashMemory)
        .ifPresent(
            rate ->
                out.findings.add(
                    "One hash comes to "
                        + Text.figure(1e-3 / rate.mhashPerS(), 1)
                        + " ms of the whole device's time."));
    rate().map(Rate::inFlight).ifPresent(round -> out.findings.add(round.inWords() + "."));
    rate().ifPresent(rate -> describeTheChecks(rate, out.findings));
    out.column("watts", watts(), 0);
    out.column("of ceiling", probed.map(Ceiling::fraction).orElse(0.0), 2);
    trustedRate()
        .ifPresent(
            rate -> {
              out.trait(
                  Trait.CEILING_FRACTION,
                  probed.map(Ceiling::fraction).orElse(0.0),
                  share -> Text.figure(share, 2),
                  "");
              out.trait(Trait.WATTS, watts(), watts -> Text.fixed(watts, 0), "");
              out.trait(Trait.JOULES_PER_HASH, joulesPerMhash() / 1e6, Text::scientific, "");
              out.trait(Trait.COST_PER_HASH, perTerahash() / 1e12, Text::scientific, "");
            });
    out.cell(3, heading(run), withEverything().cell(Rate::text));
    out.cell(4, "s", raw.cell(rate -> Text.fixed(rate.timing().seconds(), 1)));
  }

  @Override
  public void conclude(Run run, Description out) {
    rate()
        .ifPresent(
            rate -> {
              out.besideTheRawRate(
                  rate,
                  "ceiling",
                  "million reads/s",
                  ceiling.figures().map(Ceiling::readsPerS).orElse(0.0) / 1e6);
              out.besideTheRawRate(
                  rate,
                  "efficiency",
                  rate.commonUnit().word() + "/J",
                  rate.commonUnit().of(mhashPerJoule()));
              out.besideTheRawRate(rate, "joules per hash", Figure.MICROJOULES, joulesPerMhash());
              if (joulesPerMhash() > 0) {
                out.findings.add(
                    String.format(
                        "It draws %s W, or %s.", Text.fixed(watts(), 0), energyInWords(rate)));
              }
              telemetry.figures().flatMap(Telemetry::harmlessLimit).ifPresent(out.findings::add);
              if (run.device().kind() == DeviceInfo.Kind.GPU) {
                List<String> unknown =
                    telemetry
                        .figures()
                        .map(Telemetry::unknown)
                        .orElse(List.of("power", "throttling", "other processes"));
                if (!unknown.isEmpty()) {
                  out.findings.add(
                      "Unknown for want of sensors: " + String.join(", ", unknown) + ".");
                }
              }
            });
    out.setUp.put("price per hour", pricePerHour() > 0 ? Text.plain(pricePerHour(), 4) : "");
    if (perTerahash() > 0) {
      out.findings.add(costInWords() + ".");
    }
    out.column("s", raw.figures().map(rate -> rate.timing().seconds()).orElse(0.0), 1);
  }

  @Override
  public void check(Run run, FigureCheck check) {
    check.rate(NAME, withEverything());
    if (cost != null && cost.perTerahash() != null) {
      check.same(
          "cost.per_terahash",
          cost.perTerahash(),
          raw.figures().map(rate -> perTerahash(cost.pricePerHour(), rate)).orElse(0.0));
    }
    // The sensors' own stretch of time is not stored, and is only about that of the wall rate.
    double derived =
        watts()
            / raw.figures()
                .map(
                    rate ->
                        rate.timing().wallMhashPerS()
                            * (1
                                + Objects.requireNonNullElse(rate.timing().messageSeconds(), 0.0)
                                    / rate.timing().seconds()))
                .orElse(Double.NaN);
    if (joulesPerMhash() != 0
        && !(joulesPerMhash() > derived / 2 && joulesPerMhash() < derived * 2)) {
      check.same("telemetry.joules_per_mhash", joulesPerMhash(), derived);
    }
  }

  @Override
  public void write(StepFiles files) {
    files.addFigures("raw.txt", withEverything());
  }

  private static void describeTheChecks(Rate rate, List<String> findings) {
    List<Rate.Stage> stages = rate.timing().stages();
    if (stages != null) {
      findings.add(
          stages.stream()
              .map(stage -> stage.entry() + " " + Text.fixed(100 * stage.share(), 1) + "%")
              .collect(Collectors.joining(", ", "Its time goes to ", ".")));
    }
    Rate.Checks checks = rate.checks();
    if (checks.checkedBy() != null) {
      findings.add(
          checks.errorBound() == null
              ? "It rests on the pack's vectors alone, since there is no reference: a kernel"
                  + " that is right only near them would pass."
              : String.format(
                  "The CPU reference recomputed %s of its hashes, which would catch an error"
                      + " in %s%% of them.",
                  checks.checkedHashes(), Text.figure(100 * checks.errorBound(), 0)));
    }
  }

  private Optional<Rate> trustedRate() {
    return rate().filter(Rate::isTrusted);
  }

  private static double perTerahash(double pricePerHour, Rate rate) {
    return pricePerHour / 3600 * 1e6 / rate.mhashPerS();
  }

  private Outcome<Rate> withEverything() {
    return raw.map(rate -> rate.with(telemetry.value(), ceiling));
  }

  private double watts() {
    return telemetry.figures().map(Telemetry::meanWatts).orElse(0.0);
  }

  private double joulesPerMhash() {
    return telemetry.figures().map(Telemetry::joulesPerMhash).orElse(0.0);
  }

  private static String heading(Run run) {
    String title = run.pack().title();
    long bytes =
        Objects.requireNonNullElse(
            run.pack().bytesPerHash(), (long) run.option("dataset_mib") << 20);
    String length = Text.plain(run.option("minutes"), 4) + " min";
    double precision = run.option("precision");
    return (title.equals(Packs.DEFAULT) ? "" : title + " ")
        + "Mhash/s"
        + (bytes == 0 ? "" : " at " + Text.bytes(bytes))
        + " ("
        + (precision == 0
            ? length
            : "up to " + length + ", to " + Text.plain(100 * precision, 4) + "%")
        + ")";
  }

  private void addDoubts(Rate rate, double precision, List<Doubt> doubts) {
    rate.spread()
        .filter(Statistics::drifted)
        .ifPresent(
            spread ->
                doubts.add(
                    Doubt.Kind.DRIFT.about(
                        NAME,
                        "the rate drifted: it was "
                            + Text.percent(Math.abs(spread.drift()))
                            + (spread.drift() < 0 ? " lower" : " higher")
                            + " in the raw run's last tenth than in its first.")));
    if (rate.interval().isEmpty()) {
      doubts.add(
          Doubt.Kind.INTERVAL.about(
              NAME,
              "the raw run has "
                  + (rate.spread().isEmpty() ? "only one batch" : "too few steady batches")
                  + ", so its rate has no useful 95% interval. Raise --minutes, or stop other work"
                  + " on this machine."));
    }
    if (precision == 0 || raw.isPartial()) {
      return;
    }
    if (rate.spread().filter(spread -> spread.reaches(precision)).isEmpty()) {
      doubts.add(
          Doubt.Kind.PRECISION.about(
              NAME,
              "the raw run reached its cap of minutes before the rate was steady and known to"
                  + " within "
                  + Text.percent(precision)
                  + "."));
    }
    if (!telemetry.figures().map(Telemetry::hasSettled).orElse(true)) {
      doubts.add(
          Doubt.Kind.WARMING.about(
              NAME,
              "the raw run reached its cap of minutes before the card's temperature had settled, so"
                  + " a sustained rate may be lower."));
    }
  }

  private void addCurves(Rate rate, List<Curve> curves) {
    TimeSeries.Points series = rate.series();
    List<Curve.Point> points = new ArrayList<>();
    double elapsed = 0;
    for (int i = 0; i < Math.min(series.seconds().size(), series.mhashPerS().size()); i++) {
      elapsed += series.seconds().get(i);
      points.add(new Curve.Point(elapsed, rate.commonUnit().of(series.mhashPerS().get(i))));
    }
    curves.add(
        overTime("Rate over time", rate.commonUnit().perSecond(), points).marked(Rate.mark(rate)));
    curves.add(
        overTime("Power", "watts", watts() > 0 ? sensor(Telemetry.Sample::watts) : List.of()));
    curves.add(overTime("Core clock", "MHz", sensor(Telemetry.Sample::coreMhz)));
    curves.add(overTime("Memory clock", "MHz", sensor(Telemetry.Sample::memoryMhz)));
  }

  private static Curve overTime(String title, String unit, List<Curve.Point> points) {
    return new Curve(
        new Curve.Chart(Curve.Kind.OVER_TIME, title, "", "seconds of the raw run", unit, List.of()),
        points);
  }

  private List<Curve.Point> sensor(Function<Telemetry.Sample, @Nullable Double> reading) {
    return telemetry.figures().map(Telemetry::series).orElse(List.of()).stream()
        .flatMap(
            sample ->
                Stream.ofNullable(reading.apply(sample))
                    .map(value -> new Curve.Point(sample.seconds(), value)))
        .toList();
  }
}
