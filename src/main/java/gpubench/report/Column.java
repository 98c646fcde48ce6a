package gpubench.report;

import gpubench.text.Text;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A column of the table of cards, the same on the page and in Markdown and CSV. A figure of 0 is
 * unknown, and its cell empty.
 */
record Column(
    String heading, Function<Entrant, String> text, @Nullable ToDoubleFunction<Entrant> figure) {
  static final List<Column> ALL =
      List.of(
          words("run", Entrant::name),
          figure("Mhash/s", Entrant::rate, 1),
          figure("± %", entrant -> entrant.isRanked() ? 100 * entrant.noise() : 0, 1),
          figure("Mhash/J", Entrant::mhashPerJoule, 2),
          figure("Ghash per unit of money", Entrant::ghashPerUnitOfMoney, 1),
          words("card", entrant -> entrant.run().device().title()),
          figure("price per hour", Entrant::pricePerHour, 2),
          figure("watts", entrant -> entrant.run().telemetry().meanWatts(), 0),
          figure("of ceiling", entrant -> entrant.run().ceiling().fraction(), 2),
          figure("inline / honest", entrant -> entrant.run().inline().ratio(), 3),
          figure("s", entrant -> entrant.run().raw().seconds(), 1),
          words("driver / toolkit", entrant -> entrant.run().driverAndToolkit()),
          words("date", entrant -> entrant.run().date()),
          words("notes", Entrant::note));

  /** Those that any of the runs has something in. */
  static List<Column> usedBy(Group group) {
    return ALL.stream()
        .filter(
            column ->
                group.entrants().stream()
                    .anyMatch(entrant -> !column.text().apply(entrant).isEmpty()))
        .toList();
  }

  private static Column words(String heading, Function<Entrant, String> text) {
    return new Column(heading, text.andThen(Text::oneLine), null);
  }

  private static Column figure(String heading, ToDoubleFunction<Entrant> figure, int decimals) {
    return new Column(
        heading,
        entrant ->
            figure.applyAsDouble(entrant) > 0
                ? Text.figure(figure.applyAsDouble(entrant), decimals)
                : "",
        figure);
  }
}
