package gpubench.figures;

import gpubench.stats.Quantiles;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Repeated measurements by name, printed with their spread. */
final class Tally {
  private final Map<String, List<Double>> valuesByFigure = new LinkedHashMap<>();

  void note(String figure, double value) {
    valuesByFigure.computeIfAbsent(figure, _ -> new ArrayList<>()).add(value);
  }

  void print() {
    valuesByFigure.forEach(
        (figure, values) ->
            System.out.println(
                String.format(
                    "%s: median %s, quartiles %s and %s, from %s to %s",
                    figure,
                    Text.figure(Quantiles.median(values), 3),
                    Text.figure(Quantiles.of(values, 0.25), 3),
                    Text.figure(Quantiles.of(values, 0.75), 3),
                    Text.figure(Collections.min(values), 3),
                    Text.figure(Collections.max(values), 3))));
  }
}
