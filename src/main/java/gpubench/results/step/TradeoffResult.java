package gpubench.results.step;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gpubench.results.Answer;
import gpubench.results.Curve;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.GateResult;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import gpubench.results.step.InlineResult.Shortcut;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rates with only part of the dataset stored, or null for a run without {@code --stored}. */
public record TradeoffResult(@Nullable List<StoredShare> tradeoff) implements StepResult {
  /** Half the memory for twice the time leaves the product of the two unchanged. */
  private static final double BREAK_EVEN = 2;

  private static final Curve.Chart CHART =
      new Curve.Chart(
          Curve.Kind.LINEAR,
          "Storing part of the dataset",
          "Dashed: the model, in which a hit costs an honest read and a miss an inline one.",
          "MiB held, with the pack's cache table",
          "share of the honest rate");

  /**
   * The rate with one share of the dataset stored and the rest recomputed. The partial kernel is
   * timed in turns with the honest and inline kernels, and {@code ratio} is its rate over the
   * honest one.
   *
   * @param modelRatio what the honest and inline rates predict, if there is an inline kernel
   */
  public record TradeoffPoint(
      double heldMib,
      double honestHeldMib,
      double mhashPerS,
      double ratio,
      @Nullable Double modelRatio,
      int checkedHashes,
      @Nullable String checkedBy,
      @Nullable Double errorBound,
      @Nullable String doubtful,
      Rate partialBatches,
      Rate honestBatches,
      @Nullable Rate inlineBatches) {
    public static TradeoffPoint of(
        double share,
        double heldMib,
        double honestHeldMib,
        Rate partial,
        Rate honest,
        @Nullable Rate inline) {
      return new TradeoffPoint(
          heldMib,
          honestHeldMib,
          partial.mhashPerS(),
          partial.mhashPerS() / honest.mhashPerS(),
          inline == null
              ? null
              : 1 / (share + (1 - share) * honest.mhashPerS() / inline.mhashPerS()),
          partial.checks().checkedHashes(),
          partial.checks().checkedBy(),
          partial.checks().errorBound(),
          partial.caveats().doubtful(),
          partial,
          honest,
          inline);
    }

    /** Returns the half-width of the ratio's confidence interval, on a logarithmic scale. */
    double noise() {
      return partialBatches.noise() + honestBatches.noise();
    }

    String ratioMark() {
      return Rate.mark(partialBatches, honestBatches);
    }

    /** Returns the model's ratio, unless the inline rate that it rests on is marked. */
    Optional<Double> trustedModel() {
      boolean trusted = inlineBatches != null && inlineBatches.isTrusted();
      return trusted ? Optional.ofNullable(modelRatio) : Optional.empty();
    }

    public String inWords() {
      String held = partialBatches.inWords() + " in " + Text.fixed(heldMib, 0) + " MiB, ";
      String share = Text.figure(ratio, 3) + ratioMark() + " of the honest rate";
      share += trustedModel().map(by -> " (the model gives " + Text.figure(by, 3) + ")").orElse("");
      return held + share + "; " + partialBatches.checksInWords();
    }
  }

  public record StoredShare(
      double storedPercent,
      @JsonUnwrapped Outcome<TradeoffPoint> point,
      @Nullable GateResult gate) {
    public static StoredShare of(int ppm, Outcome<TradeoffPoint> point, @Nullable GateResult gate) {
      return new StoredShare(ppm / 1e4, point, gate);
    }
  }

  public static String nameOf(double percent) {
    return Text.plain(percent, 4) + "% stored";
  }

  public TradeoffResult with(StoredShare share) {
    List<StoredShare> all = new ArrayList<>(shares());
    all.replaceAll(old -> old.storedPercent == share.storedPercent ? share : old);
    return new TradeoffResult(List.copyOf(all));
  }

  public boolean isPending(int ppm) {
    return shares().stream()
        .anyMatch(share -> share.storedPercent == ppm / 1e4 && share.point.isPending());
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    List<TradeoffPoint> trusted = new ArrayList<>();
    for (StoredShare share : shares()) {
      String name = nameOf(share.storedPercent);
      TradeoffPoint point = share.point.value();
      if (share.point.isWrong()) {
        String why = ", since the partial kernel gave wrong hashes.";
        out.add(Metric.remark(Tag.STORED_RATE, "There is no rate with " + name + why));
      } else if (point != null && point.ratio() > 0) {
        out.add(Metric.ofRate(Tag.STORED_RATE, Outcome.of(point.partialBatches())).labelled(name));
        out.add(new Description.TimedRate(name, point.partialBatches(), false));
        out.add(new Description.TimedRate("honest beside " + name, point.honestBatches(), true));
        if (point.ratioMark().isEmpty()) {
          trusted.add(point);
          if (point.partialBatches().isClearlyAbove(point.honestBatches())) {
            String method = "storing " + Text.plain(share.storedPercent, 4) + "% of the dataset";
            // The shortcut may have won only because the honest kernel is slow.
            String whyNoVerdict = Shortcut.whyNoVerdict(run, point.ratio(), 1).orElse(null);
            out.add(new Description.WinningShortcut(method, point.ratio(), whyNoVerdict));
          }
        }
      }
    }
    if (!trusted.isEmpty()) {
      String sentence = costOfHalfTheMemory(trusted, run);
      new Answer(Answer.Question.PARTIAL_STORAGE, sentence, List.of(), curves(trusted)).addTo(out);
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    for (StoredShare share : shares()) {
      TradeoffPoint stored = share.point.value();
      if (stored == null) {
        continue;
      }
      String name = "tradeoff at " + nameOf(share.storedPercent) + ": ";
      Rate partial = stored.partialBatches();
      Rate honest = stored.honestBatches();
      Rate inline = stored.inlineBatches();
      TradeoffPoint derived =
          TradeoffPoint.of(share.storedPercent / 100, 0, 0, partial, honest, inline);
      check.rate(name + "partial_batches", partial);
      check.rate(name + "honest_batches", honest);
      check.rate(name + "inline_batches", inline);
      check.same(name + "mhash_per_s", stored.mhashPerS(), derived.mhashPerS());
      check.same(name + "ratio", stored.ratio(), derived.ratio());
      double model = Objects.requireNonNullElse(derived.modelRatio, 0.0);
      check.same(name + "model_ratio", Objects.requireNonNullElse(stored.modelRatio, 0.0), model);
    }
  }

  @Override
  public void write(StepFiles files) {
    for (StoredShare share : shares()) {
      String file = "stored-" + Text.plain(share.storedPercent, 4) + ".txt";
      files.addGate(file, share.gate);
      files.addFigures(file, share.point);
    }
  }

  /**
   * Says how much slower a hash is with half of the honest kernel's memory. The points are sorted
   * by their memory. The time of a hash is linear in the memory, so times are interpolated.
   */
  static String costOfHalfTheMemory(List<TradeoffPoint> points, Run run) {
    TradeoffPoint least = points.getFirst();
    double wholeMib = least.honestHeldMib();
    double half = wholeMib / 2;
    TradeoffPoint low =
        points.reversed().stream().filter(each -> each.heldMib() <= half).findFirst().orElse(null);
    if (low == null) {
      return String.format(
          "No point holds as little as half of the honest kernel's %s MiB; the smallest, with %s"
              + " MiB, keeps %s%% of the rate.",
          Text.plain(wholeMib, 0),
          Text.plain(least.heldMib(), 0),
          Text.figure(100 * least.ratio(), 0));
    }
    // If no point holds more than half, the honest kernel is the upper end.
    Optional<TradeoffPoint> high =
        points.stream().filter(point -> point.heldMib() > half).findFirst();
    double highMib = high.map(TradeoffPoint::heldMib).orElse(wholeMib);
    double weight = half == low.heldMib() ? 0 : (half - low.heldMib()) / (highMib - low.heldMib());
    double time = (1 - weight) / low.ratio() + weight / high.map(TradeoffPoint::ratio).orElse(1.0);
    String cost =
        String.format(
            "With half the memory (%s MiB in all) a hash takes %s%s times as long",
            Text.plain(half, 0), weight == 0 ? "" : "about ", Text.figure(time, 0));
    double noise = Math.max(low.noise(), high.map(TradeoffPoint::noise).orElse(0.0));
    if (Math.abs(Math.log(time / BREAK_EVEN)) <= noise) {
      return cost + ". The timings cannot tell whether that exceeds the break-even of 2 times.";
    }
    String verdict =
        time > BREAK_EVEN
            ? "costs more time than it saves memory"
            : "saves more memory than it costs time";
    return Shortcut.whyNoVerdict(run, time, BREAK_EVEN)
        .map(why -> cost + ". This does not show whether that shortcut pays, because " + why + ".")
        .orElse(cost + ", so that shortcut " + verdict + ".");
  }

  private static List<Curve> curves(List<TradeoffPoint> points) {
    List<Curve.Point> measured = new ArrayList<>();
    List<Curve.Point> model = new ArrayList<>();
    for (TradeoffPoint point : points) {
      measured.add(new Curve.Point(point.heldMib(), point.ratio()));
      point.trustedModel().ifPresent(ratio -> model.add(new Curve.Point(point.heldMib(), ratio)));
    }
    return List.of(
        new Curve(CHART, measured), new Curve(CHART, Curve.Style.CEILING, ", model", model));
  }

  private List<StoredShare> shares() {
    return tradeoff == null ? List.of() : tradeoff;
  }
}
