package gpubench.results.report;

import static java.util.Objects.requireNonNull;

import gpubench.results.Doubt;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column of the table of cards, the same on the page and in Markdown and CSV. A figure of 0 is
 * unknown, and its cell empty.
 */
record Column(
    String heading,
    Function<ReportedRun, String> text,
    @Nullable ToDoubleFunction<ReportedRun> figure) {
  /** Returns the first release's columns. All runs declare the same ones, so any will do. */
  static List<Column> first(ReportedRun any, HashUnit unit) {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                words("run", ReportedRun::name),
                figure(unit.perSecond(), reported -> unit.of(reported.rate()), 1),
                figure(
                    "± %",
                    reported -> reported.isRanked() ? 100 * reported.intervalHalfWidth() : 0, 1),
                figure(unit.word() + "/J", reported -> unit.of(reported.mhashPerJoule()), 2),
                figure(
                    thousand(unit) + " per unit of money",
                    reported -> unit.of(reported.ghashPerUnitOfMoney()),
                    1),
                words("card", reported -> reported.run().device().title()),
                figure("price per hour", ReportedRun::pricePerHour, 2)));
    any.description()
        .columns
        .forEach(
            (heading, declared) ->
                columns.add(
                    figure(
                        heading,
                        reported ->
                            requireNonNull(reported.description().columns.get(heading)).value(),
                        declared.decimals())));
    columns.add(words("driver / toolkit", reported -> reported.run().driverAndToolkit()));
    columns.add(words("date", reported -> reported.run().date()));
    columns.add(words("notes", ReportedRun::note));
    return columns;
  }

  /** Returns the columns that were added since. In CSV they come last, so that no other moves. */
  static List<Column> added() {
    return List.of(
        words("pack", reported -> reported.run().pack().title()),
        words("doubts", reported -> Doubt.kinds(reported.run().doubts().stream())));
  }

  /** Returns those that any of the runs has something in. */
  static List<Column> usedBy(Group group) {
    return Stream.concat(first(group.members().getFirst(), group.unit()).stream(), added().stream())
        .filter(
            column ->
                group.members().stream()
                    .anyMatch(reported -> !column.text().apply(reported).isEmpty()))
        .toList();
  }

  /** Names a thousand of the unit. */
  static String thousand(HashUnit unit) {
    return switch (unit) {
      case HASH -> "khash";
      case KHASH -> "Mhash";
      case MHASH -> "Ghash";
    };
  }

  static Column words(String heading, Function<ReportedRun, String> text) {
    return new Column(heading, text.andThen(Text::oneLine), null);
  }

  private static Column figure(String heading, ToDoubleFunction<ReportedRun> figure, int decimals) {
    return new Column(
        heading,
        reported ->
            figure.applyAsDouble(reported) > 0
                ? Text.figure(figure.applyAsDouble(reported), decimals)
                : "",
        figure);
  }
}
