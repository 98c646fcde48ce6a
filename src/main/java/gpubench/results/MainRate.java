package gpubench.results;

import gpubench.device.DeviceInfo;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The result of the raw run, the long timing that gives a run its headline rate. result.json keeps
 * this rate's ceiling and telemetry at its top level, and {@link #rate} puts them together again.
 */
public record MainRate(
    Outcome<Rate> raw, Outcome<Ceiling> ceiling, Outcome<Telemetry> telemetry, @Nullable Cost cost)
    implements StepResult {
  public static final String NAME = "raw";
  private static final String NO_SENSORS = "neither NVML nor amdgpu has sensors for this device";

  /** The rent, and the cost of 10^12 hashes if the rate is trusted. */
  public record Cost(double pricePerHour, @Nullable Double perTerahash) {}

  /** {@code pricePerHour} is 0 if the user gave none. */
  public static MainRate of(Outcome<Rate> raw, Outcome<Ceiling> ceiling, double pricePerHour) {
    Rate rate = raw.value();
    String why = rate == null ? "the raw run has no figures" : NO_SENSORS;
    Telemetry read = rate == null ? null : rate.telemetry();
    Outcome<Telemetry> sensors = read == null ? Outcome.ofSkipped(why) : Outcome.of(read);
    Outcome<Rate> alone = raw.map(whole -> whole.with(null, null));
    return new MainRate(alone, ceiling, sensors, null).at(pricePerHour);
  }

  /** Returns the result with its cost worked out for another rent. */
  public MainRate at(double pricePerHour) {
    Cost other = pricePerHour > 0 ? new Cost(pricePerHour, perTerahash(pricePerHour)) : null;
    return new MainRate(raw, ceiling, telemetry, other);
  }

  public Optional<Rate> rate() {
    return Rate.of(wholeRate());
  }

  /** Returns "1.20 J per Mhash". */
  public static String energyInWords(Rate rate, double joulesPerMhash) {
    String joules = Text.figure(joulesPerMhash / rate.unit().of(1), 2);
    return joules + Rate.mark(rate) + " J per " + rate.unit().word();
  }

  /** Says what 10^12 hashes cost, or 10^6 of the slow hashes that fill their own memory. */
  public Optional<String> costInWords() {
    Double perTerahash = cost == null ? null : perTerahash(cost.pricePerHour);
    if (cost == null || perTerahash == null || perTerahash <= 0) {
      return Optional.empty();
    }
    boolean slow = rate().orElseThrow().usesPerHashMemory();
    String amount = Text.figure(slow ? perTerahash / 1e6 : perTerahash, 2);
    String rent = Text.figure(cost.pricePerHour, 2);
    return Optional.of("10^%s hashes cost %s at %s an hour".formatted(slow ? 6 : 12, amount, rent));
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    out.add(Metric.ofRate(Tag.RAW_RATE, wholeRate()));
    Double seconds = raw.value() == null ? null : raw.value().timing().seconds();
    String cell = raw.cell(rate -> Text.fixed(rate.timing().seconds(), 1));
    out.add(Metric.of(Tag.RAW_SECONDS, seconds).shownAs(cell));
    if (cost != null && cost.pricePerHour > 0) {
      double price = cost.pricePerHour;
      out.add(Metric.of(Tag.PRICE_PER_HOUR, price).shownAs(Text.plain(price, 4)));
      costInWords()
          .ifPresent(words -> out.add(Metric.of(Tag.COST, perTerahash(price)).saying(words + ".")));
    }
    Rate rate = rate().orElse(null);
    if (rate == null) {
      return;
    }
    out.add(new Description.TimedRate(NAME, rate, false));
    describeTheMarksAndTheCeiling(rate, out);
    details(rate).forEach(sentence -> out.add(Metric.remark(Tag.RAW_DETAIL, sentence)));
    describeTheSensors(run, rate, out);
    addDoubts(rate, run.option("precision"), out);
    addCurves(rate, out);
  }

  @Override
  public void check(Run run, FigureCheck check) {
    Rate rate = wholeRate().value();
    check.rate(NAME, rate);
    if (cost != null && cost.perTerahash != null) {
      double derived = rate == null ? Double.NaN : perTerahash(cost.pricePerHour, rate);
      check.same("cost.per_terahash", cost.perTerahash, derived);
    }
    Double joules = sensor(Telemetry::joulesPerMhash);
    double rough = rate == null ? Double.NaN : roughJoulesPerMhash(rate.timing());
    // The sensors' own span of time is not stored, so a factor of 2 is allowed.
    if (joules != null && !(joules > rough / 2 && joules < rough * 2)) {
      check.same("telemetry.joules_per_mhash", joules, rough);
    }
  }

  @Override
  public void write(StepFiles files) {
    files.addFigures("raw.txt", wholeRate());
  }

  private Outcome<Rate> wholeRate() {
    return raw.map(rate -> rate.with(telemetry.value(), ceiling));
  }

  private @Nullable Double perTerahash(double pricePerHour) {
    return rate().filter(Rate::isTrusted).map(rate -> perTerahash(pricePerHour, rate)).orElse(null);
  }

  private static double perTerahash(double pricePerHour, Rate rate) {
    return pricePerHour / 3600 * 1e6 / rate.mhashPerS();
  }

  private @Nullable Double sensor(Function<Telemetry, @Nullable Double> figure) {
    Double value = telemetry.value() == null ? null : figure.apply(telemetry.value());
    return value == null || value == 0 ? null : value;
  }

  private double roughJoulesPerMhash(Rate.Timing timing) {
    double watts = Objects.requireNonNullElse(sensor(Telemetry::meanWatts), Double.NaN);
    double messageSeconds = Objects.requireNonNullElse(timing.messageSeconds(), 0.0);
    return watts / (timing.wallMhashPerS() * (1 + messageSeconds / timing.seconds()));
  }

  private static void describeTheMarksAndTheCeiling(Rate rate, List<Description.Part> out) {
    String doubtful = rate.caveats().doubtful();
    if (doubtful != null) {
      out.add(Metric.remark(Tag.RAW_MARK, "The rate is doubtful, since " + doubtful + "."));
    }
    String unverified = rate.caveats().unverified();
    if (unverified != null) {
      out.add(Metric.remark(Tag.RAW_MARK, "The rate is unverified, since " + unverified + "."));
    }
    Ceiling probed = rate.probed().orElse(null);
    if (probed != null) {
      out.add(Metric.of(Tag.CEILING, probed.readsPerS() / 1e6).from(rate));
      if (rate.isTrusted() && probed.fraction() > 0) {
        out.add(Metric.of(Tag.CEILING_FRACTION, probed.fraction()).saying(probed.verdict()));
      }
    }
  }

  private static List<String> details(Rate rate) {
    List<String> sentences = new ArrayList<>();
    if (rate.inFlight() != null) {
      if (rate.isTrusted()) {
        String millis = Text.figure(1e-3 / rate.mhashPerS(), 1);
        sentences.add("On average, the device finishes one hash every " + millis + " ms.");
      }
      sentences.add(rate.inFlight().inWords() + ".");
    }
    if (rate.timing().stages() != null) {
      sentences.add(
          rate.timing().stages().stream()
              .map(stage -> stage.entry() + " " + Text.fixed(100 * stage.share(), 1) + "%")
              .collect(Collectors.joining(", ", "Its time goes to ", ".")));
    }
    Rate.Checks checks = rate.checks();
    if (checks.checkedBy() != null && checks.errorBound() != null) {
      sentences.add(
          String.format(
              "The CPU reference recomputed %s of the hashes. If %s%% of all hashes were wrong,"
                  + " this sample would have shown it with a probability of 95%%.",
              checks.checkedHashes(), Text.figure(100 * checks.errorBound(), 0)));
    } else if (checks.checkedBy() != null) {
      sentences.add(
          "The hashes were checked against the pack's vectors alone, since there is no reference."
              + " A kernel that is wrong only for other nonces would pass.");
    }
    return sentences;
  }

  private void describeTheSensors(Run run, Rate rate, List<Description.Part> out) {
    Double watts = sensor(Telemetry::meanWatts);
    Double joules = sensor(Telemetry::joulesPerMhash);
    String draws = "";
    if (watts != null && joules != null) {
      draws = "It draws " + Text.fixed(watts, 0) + " W, or " + energyInWords(rate, joules) + ".";
    }
    out.add(Metric.of(Tag.WATTS, watts).saying(draws));
    if (joules != null) {
      HashUnit unit = rate.commonUnit();
      out.add(Metric.of(Tag.EFFICIENCY, unit.of(1 / joules)).in(unit.word() + "/J").from(rate));
      out.add(Metric.of(Tag.ENERGY, joules).from(rate));
    }
    Telemetry sensors = telemetry.value();
    if (sensors != null) {
      sensors.harmlessLimit().ifPresent(limit -> out.add(Metric.remark(Tag.SENSORS, limit)));
    }
    List<String> all = List.of("power", "throttling", "other processes");
    String unknown = String.join(", ", sensors == null ? all : sensors.unknown());
    if (run.device().kind() == DeviceInfo.Kind.GPU && !unknown.isEmpty()) {
      out.add(Metric.remark(Tag.SENSORS, "Unknown for want of sensors: " + unknown + "."));
    }
  }

  private void addDoubts(Rate rate, double precision, List<Description.Part> out) {
    Statistics spread = rate.spread().orElse(null);
    if (spread != null && spread.drifted()) {
      String size = Text.percent(Math.abs(spread.drift()));
      String change = "it was " + size + (spread.drift() < 0 ? " lower" : " higher");
      String when = " in the raw run's last tenth than in its first.";
      out.add(Doubt.Kind.DRIFT.about(NAME, "the rate drifted: " + change + when));
    }
    if (rate.interval().isEmpty()) {
      String batches = spread == null ? "only one batch" : "too few steady batches";
      String cause = "the raw run has " + batches + ", so its rate has no useful 95% interval.";
      String advice = " Raise --minutes, or stop other work on this machine.";
      out.add(Doubt.Kind.INTERVAL.about(NAME, cause + advice));
    }
    if (precision == 0 || raw.isPartial()) {
      return;
    }
    String tooSoon = "the raw run reached its cap of minutes before ";
    if (spread == null || !spread.reaches(precision)) {
      String goal = "the rate was steady and known to within " + Text.percent(precision) + ".";
      out.add(Doubt.Kind.PRECISION.about(NAME, tooSoon + goal));
    }
    if (telemetry.value() != null && !telemetry.value().hasSettled()) {
      String goal = "the card's temperature had settled, so a sustained rate may be lower.";
      out.add(Doubt.Kind.WARMING.about(NAME, tooSoon + goal));
    }
  }

  private void addCurves(Rate rate, List<Description.Part> out) {
    TimeSeries.Points series = rate.series();
    HashUnit unit = rate.commonUnit();
    List<Curve.Point> points = new ArrayList<>();
    double elapsed = 0;
    for (int i = 0; i < Math.min(series.seconds().size(), series.mhashPerS().size()); i++) {
      elapsed += series.seconds().get(i);
      points.add(new Curve.Point(elapsed, unit.of(series.mhashPerS().get(i))));
    }
    out.add(overTime("Rate over time", unit.perSecond(), points).marked(Rate.mark(rate)));
    boolean hasPower = sensor(Telemetry::meanWatts) != null;
    out.add(overTime("Power", "watts", hasPower ? samples(Telemetry.Sample::watts) : List.of()));
    out.add(overTime("Core clock", "MHz", samples(Telemetry.Sample::coreMhz)));
    out.add(overTime("Memory clock", "MHz", samples(Telemetry.Sample::memoryMhz)));
  }

  private static Curve overTime(String title, String unit, List<Curve.Point> points) {
    String across = "seconds of the raw run";
    return new Curve(new Curve.Chart(Curve.Kind.OVER_TIME, title, "", across, unit), points);
  }

  private List<Curve.Point> samples(Function<Telemetry.Sample, @Nullable Double> sensor) {
    List<Curve.Point> points = new ArrayList<>();
    for (Telemetry.Sample sample : telemetry.figures().map(Telemetry::series).orElse(List.of())) {
      Double value = sensor.apply(sample);
      if (value != null) {
        points.add(new Curve.Point(sample.seconds(), value));
      }
    }
    return points;
  }
}
