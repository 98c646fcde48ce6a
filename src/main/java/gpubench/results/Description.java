package gpubench.results;

import gpubench.text.Text;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoubleFunction;

/** What the steps of one run declare. Readers work from this, so they need not know the steps. */
public final class Description {
  /** A cell of the row, under its heading. */
  public record Cell(String heading, String text) {}

  /** A cell of the report's table. A value of 0 is unknown. */
  public record Column(double value, int decimals) {}

  /** The rows of {@code compare}. */
  public final List<Figure> figures = new ArrayList<>();

  /** The names of the figures that were measured during the raw run. */
  public final Set<String> ofTheRawRun = new HashSet<>(Set.of(MainRate.NAME));

  /** By heading. A step declares its columns for every run, also where it has no figure. */
  public final Map<String, Column> columns = new LinkedHashMap<>();

  /** By the place in the row, whose columns are fixed. */
  public final SortedMap<Integer, Cell> cells = new TreeMap<>();

  /** The verdict's sentences. */
  public final List<String> findings = new ArrayList<>();

  /** By the question. Their sentences and curves are among the others too. */
  public final Map<Question, Answer> answers = new EnumMap<>(Question.class);

  public final Map<Trait, Trait.Value> traits = new EnumMap<>(Trait.class);

  /** Lines for the terminal, after the verdict. */
  public final List<String> drawing = new ArrayList<>();

  public final List<Curve> curves = new ArrayList<>();

  /** What the page lists under a run's verdict. */
  public final Map<String, String> details = new LinkedHashMap<>();

  /** What {@code compare} lists where two runs differ. */
  public final Map<String, String> setUp = new LinkedHashMap<>();

  /** Every timed rate, by the name under which a warning mentions it. */
  public final Map<String, Rate> rates = new LinkedHashMap<>();

  /** The rates of the run's honest kernel in steps other than the raw run. */
  public final List<Rate> honestRates = new ArrayList<>();

  /** The step's own doubts, besides those that any rate may get. */
  public final List<Doubt> doubts = new ArrayList<>();

  public Description(Run run) {
    run.results().forEach(result -> result.describe(run, this));
    run.results().reversed().forEach(result -> result.conclude(run, this));
    figures.removeIf(figure -> figure.value() <= 0);
  }

  public void cell(int place, String heading, String text) {
    cells.put(place, new Cell(heading, text));
  }

  public void column(String heading, double value, int decimals) {
    columns.put(heading, new Column(value, decimals));
  }

  public void answer(Question question, Answer answer) {
    findings.add(answer.sentence());
    curves.addAll(answer.curves());
    answers.put(question, answer);
  }

  /** Declares nothing for a value of 0, which is unknown. {@code mark} is that of its rates. */
  public void trait(Trait trait, double value, DoubleFunction<String> shown, String mark) {
    if (value > 0) {
      traits.put(
          trait,
          new Trait.Value(shown.apply(value) + mark, mark.isEmpty() ? Text.exact(value) : ""));
    }
  }

  /** Declares a rate that must not fall. */
  public void rate(String name, Rate rate) {
    rates.put(name, rate);
    figures.add(Figure.of(name, rate));
  }

  /** Declares a figure that was measured together with the raw rate, and guards nothing. */
  void besideTheRawRate(Rate raw, String name, String unit, double value) {
    ofTheRawRun.add(name);
    figures.add(Figure.beside(raw, name, unit, value));
  }

  /** Lists the digests of a pack's files in the set-up. */
  public void sources(String prefix, PackId pack) {
    pack.files().forEach((file, sha256) -> setUp.put(prefix + file, Text.brief(sha256)));
  }
}
