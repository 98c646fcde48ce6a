package gpubench.report;

import gpubench.result.Curve;
import gpubench.result.Rate;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A study's second answer: for each pack and each axis of its grid, a plot and a sentence. */
final class ParameterCurves {
  // Values that span this factor are spaced by their logarithms.
  private static final int WIDE = 8;

  private final String axis;
  private final List<Placed> runs;
  private final List<String> values;
  private final boolean numeric;

  private ParameterCurves(String axis, List<Placed> runs) {
    this.axis = axis;
    this.runs = runs;
    values = runs.stream().map(this::value).distinct().toList();
    numeric = values.stream().allMatch(value -> value.matches("\\d{1,15}"));
  }

  static List<Section.Block> of(List<Placed> points) {
    List<Section.Block> blocks = new ArrayList<>();
    Placed.by(
            run -> run.point().orElseThrow().pack(),
            points.stream()
                .filter(run -> run.point().isPresent() && run.reported().isRanked())
                .toList())
        .forEach(
            (pack, own) ->
                own.stream()
                    .flatMap(run -> parameters(run).keySet().stream())
                    .distinct()
                    .map(
                        axis ->
                            new ParameterCurves(
                                axis,
                                own.stream()
                                    .filter(run -> parameters(run).containsKey(axis))
                                    .toList()))
                    .filter(curves -> curves.values.size() > 1)
                    .forEach(curves -> blocks.add(curves.block(pack))));
    return blocks;
  }

  /**
   * There is a curve for each card and each setting of the other axes, and a sentence for each
   * card.
   */
  private Section.Block block(String pack) {
    HashUnit unit = runs.getFirst().run().pack().unit();
    Curve.Chart rate = chart("Rate by " + axis, unit.perSecond());
    Curve.Chart cost = chart("Money by " + axis, "for a million hashes");
    Curve.Chart energy = chart("Energy by " + axis, "joules for a million hashes");
    boolean severalCards = Placed.by(Placed::card, runs).size() > 1;
    List<Plot.Series> series = new ArrayList<>();
    Map<String, String> sentenceByCard = new LinkedHashMap<>();
    Placed.by(
            run ->
                Stream.of(severalCards || others(run).isEmpty() ? run.card() : "", others(run))
                    .filter(part -> !part.isEmpty())
                    .collect(Collectors.joining(", ")),
            runs)
        .forEach(
            (name, line) -> {
              List<Placed> sorted =
                  line.stream().sorted(Comparator.comparingDouble(this::place)).toList();
              series.add(
                  new Plot.Series(
                      name,
                      List.of(
                          curve(rate, sorted, run -> unit.of(run.rate())),
                          curve(cost, sorted, run -> run.pricePerHour() / 3600 / run.rate()),
                          curve(
                              energy,
                              sorted,
                              run -> run.mhashPerJoule() > 0 ? 1 / run.mhashPerJoule() : 0))));
              if (sorted.size() > 1) {
                sentenceByCard.putIfAbsent(
                    sorted.getFirst().card(),
                    inWords(severalCards ? name : others(sorted.getFirst()), sorted));
              }
            });
    return new Section.Block(
        Text.oneLine(pack + " by " + axis),
        List.copyOf(sentenceByCard.values()),
        List.of(),
        List.of(),
        Plot.of(series));
  }

  private String inWords(String name, List<Placed> sorted) {
    Comparator<Placed> byRate = Comparator.comparingDouble(run -> run.reported().rate());
    Placed fast = Collections.max(sorted, byRate);
    Placed slow = Collections.min(sorted, byRate);
    Rate high = fast.shownRate().orElseThrow();
    Rate low = slow.shownRate().orElseThrow();
    return Text.oneLine(
        String.format(
            "%s rate is highest at %s=%s, with %s, and lowest at %s, with %s. %s",
            name.isEmpty() ? "The" : name + ": the",
            axis,
            value(fast),
            high.inWords(),
            value(slow),
            low.inWords(),
            high.isClearlyAbove(low)
                ? "A hash costs "
                    + Text.figure(high.mhashPerS() / low.mhashPerS(), 1)
                    + " times as much there."
                : "That is within the noise."));
  }

  private Curve curve(
      Curve.Chart chart, List<Placed> sorted, ToDoubleFunction<ReportedRun> figure) {
    return new Curve(
        chart,
        sorted.stream()
            .map(run -> new Curve.Point(place(run), figure.applyAsDouble(run.reported())))
            .filter(point -> point.y() > 0)
            .toList());
  }

  private Curve.Chart chart(String title, String up) {
    DoubleSummaryStatistics range = runs.stream().mapToDouble(this::place).summaryStatistics();
    Curve.Kind kind =
        !numeric
            ? Curve.Kind.BARS
            : range.getMin() > 0 && range.getMax() >= WIDE * range.getMin()
                ? Curve.Kind.LOGARITHMIC
                : Curve.Kind.LINEAR;
    return new Curve.Chart(kind, title, "", axis, up, numeric ? List.of() : values);
  }

  private double place(Placed run) {
    return numeric ? Double.parseDouble(value(run)) : values.indexOf(value(run));
  }

  private String value(Placed run) {
    return parameters(run).getOrDefault(axis, "");
  }

  private String others(Placed run) {
    return parameters(run).entrySet().stream()
        .filter(each -> !each.getKey().equals(axis))
        .map(Object::toString)
        .collect(Collectors.joining(", "));
  }

  private static Map<String, String> parameters(Placed run) {
    return run.point().orElseThrow().parameters();
  }
}
