package gpubench.results.report;

import gpubench.results.Tag;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The columns of the table that ranks runs. The page, Markdown and CSV share them. */
final class Ranking {
  private final Map<String, Function<ReportedRun, Table.Cell>> columns = new LinkedHashMap<>();

  private Ranking(HashUnit unit) {
    words("run", ReportedRun::name);
    figure(unit.perSecond(), 1, each -> each.rankedRate().map(unit::of));
    figure("± %", 1, Ranking::intervalPercent);
    figure(unit.word() + "/J", 2, each -> each.mhashPerJoule().map(unit::of));
    String forTheMoney = thousand(unit) + " per unit of money";
    figure(forTheMoney, 1, each -> each.ghashPerUnitOfMoney().map(unit::of));
    words("card", each -> each.run().device().title());
    metric(Tag.PRICE_PER_HOUR, 2);
    metric(Tag.WATTS, 0);
    metric(Tag.CEILING_FRACTION, 2);
    metric(Tag.INLINE_RATIO, 3);
    metric(Tag.RAW_SECONDS, 1);
    words("driver / toolkit", each -> each.run().driverAndToolkit());
    words("date", each -> each.run().date());
    words("notes", ReportedRun::note);
    words("source", ReportedRun::origin);
    words("pack", each -> each.run().pack().title());
    words("doubts", each -> each.run().doubtKinds(_ -> true));
  }

  /** Returns a group's table, without the columns that are empty for all its runs. */
  static Table table(Group group) {
    var columns = new Ranking(group.unit()).columns;
    List<ReportedRun> runs = group.members();
    columns.remove("source");
    var cells = columns.values();
    cells.removeIf(cell -> runs.stream().allMatch(run -> cell.apply(run).text().isEmpty()));
    return Table.of(columns, runs);
  }

  /** Scripts may read the CSV file by position, so a new column must come last here. */
  static List<List<String>> csvRows(List<Group> groups) {
    Ranking csv = new Ranking(HashUnit.MHASH);
    csv.words("pack summary", each -> each.run().pack().summary());
    csv.words("warnings", each -> String.join(" ", Summary.warnings(each.run())));
    List<List<String>> rows = new ArrayList<>();
    rows.add(Stream.concat(Stream.of("group"), csv.columns.keySet().stream()).toList());
    for (Group group : groups) {
      for (ReportedRun run : group.members()) {
        Stream<String> cells = csv.columns.values().stream().map(cell -> cell.apply(run).text());
        rows.add(Stream.concat(Stream.of(group.title()), cells).toList());
      }
    }
    return rows;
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

  private void words(String heading, Function<ReportedRun, String> text) {
    columns.put(heading, text.andThen(Table.Cell::of));
  }

  private void metric(Tag tag, int decimals) {
    figure(tag.label, decimals, run -> run.metric(tag).trustedValue());
  }

  private void figure(String heading, int decimals, Function<ReportedRun, Optional<Double>> value) {
    Function<Double, String> format = known -> Text.figure(known, decimals);
    columns.put(
        heading, value.andThen(found -> Table.Cell.of(found.map(format).orElse(""), found)));
  }
}
