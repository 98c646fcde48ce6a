package gpubench.results.report;

import gpubench.results.Tag;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A column of the table that ranks runs. It is the same on the page, in Markdown and in CSV. */
record Column(String heading, Function<ReportedRun, Table.Cell> cell) {
  /** Returns the columns of a group's table, leaving out those that are empty for all its runs. */
  static List<Column> usedBy(Group group) {
    List<Column> columns = leading(group.unit());
    columns.addAll(packAndDoubts());
    columns.removeIf(
        column -> group.members().stream().allMatch(run -> column.text(run).isEmpty()));
    return columns;
  }

  /** Scripts may read the CSV file by position, so a new column must come last here. */
  static List<Column> ofCsv() {
    List<Column> columns = leading(HashUnit.MHASH);
    columns.add(words("source", ReportedRun::origin));
    columns.addAll(packAndDoubts());
    columns.add(words("pack summary", each -> each.run().pack().summary()));
    columns.add(words("warnings", each -> String.join(" ", Summary.warnings(each.run()))));
    return columns;
  }

  private static List<Column> leading(HashUnit unit) {
    String forTheMoney = thousand(unit) + " per unit of money";
    return new ArrayList<>(
        List.of(
            words("run", ReportedRun::name),
            figure(unit.perSecond(), 1, each -> each.rankedRate().map(unit::of)),
            figure("± %", 1, Column::intervalPercent),
            figure(unit.word() + "/J", 2, each -> each.mhashPerJoule().map(unit::of)),
            figure(forTheMoney, 1, each -> each.ghashPerUnitOfMoney().map(unit::of)),
            words("card", each -> each.run().device().title()),
            metric(Tag.PRICE_PER_HOUR, 2),
            metric(Tag.WATTS, 0),
            metric(Tag.CEILING_FRACTION, 2),
            metric(Tag.INLINE_RATIO, 3),
            metric(Tag.RAW_SECONDS, 1),
            words("driver / toolkit", each -> each.run().driverAndToolkit()),
            words("date", each -> each.run().date()),
            words("notes", ReportedRun::note)));
  }

  private static List<Column> packAndDoubts() {
    return List.of(
        words("pack", each -> each.run().pack().title()),
        words("doubts", each -> each.run().doubtKinds(_ -> true)));
  }

  String text(ReportedRun run) {
    return cell.apply(run).text();
  }

  /** Names a thousand of the unit. */
  static String thousand(HashUnit unit) {
    return switch (unit) {
      case HASH -> "khash";
      case KHASH -> "Mhash";
      case MHASH -> "Ghash";
    };
  }

  private static Optional<Double> intervalPercent(ReportedRun run) {
    return run.isRanked() ? run.intervalHalfWidth().map(share -> 100 * share) : Optional.empty();
  }

  private static Column words(String heading, Function<ReportedRun, String> text) {
    return new Column(heading, run -> Table.Cell.of(text.apply(run)));
  }

  private static Column metric(Tag tag, int decimals) {
    return figure(tag.label, decimals, run -> run.metric(tag).trustedValue());
  }

  private static Column figure(
      String heading, int decimals, Function<ReportedRun, Optional<Double>> figure) {
    return new Column(
        heading,
        run -> {
          Optional<Double> value = figure.apply(run);
          return Table.Cell.of(value.map(known -> Text.figure(known, decimals)).orElse(""), value);
        });
  }
}
