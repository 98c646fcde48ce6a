package gpubench.fleet;

import gpubench.system.Progress;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the hosts as a live table on a terminal, and elsewhere as a line for each change. */
public final class StatusTable {
  // The heading, the count and the cursor.
  private static final int OTHER_ROWS = 3;
  private static final long REPEAT_NANOS = Duration.ofSeconds(30).toNanos();

  /** Where it goes. */
  public interface Screen extends Progress {
    /** Puts the lines in the place of the last ones. */
    void redraw(List<String> lines);

    /** Returns the terminal's height, or 0 where nothing can be redrawn. */
    int height();
  }

  private record Said(String about, long nanoTime) {}

  private record Row(
      HostStatus.State state,
      String host,
      String step,
      @Nullable Double mhashPerS,
      String left,
      String reason) {
    static Row of(HostStatus member) {
      return new Row(
          member.state,
          Text.oneLine(member.label),
          member.step.isEmpty() ? member.state.word() : member.step,
          member.mhashPerS,
          member.secondsLeft == null ? "" : Text.duration(member.secondsLeft),
          member.reason);
    }
  }

  private final Screen screen;
  private final int height;
  private final Map<String, Said> saidByHost = new HashMap<>();

  StatusTable(Screen screen) {
    this.screen = screen;
    height = screen.height();
  }

  void show(FleetFolder folder) {
    List<Row> rows = folder.read(() -> folder.members.stream().map(Row::of).toList());
    if (height > 0) {
      screen.redraw(table(rows, Math.max(1, height - OTHER_ROWS)));
    } else {
      rows.stream().filter(row -> row.state() != HostStatus.State.WAITING).forEach(this::say);
    }
  }

  // A table taller than the terminal could not be erased, so the busy hosts come first.
  private static List<String> table(List<Row> rows, int most) {
    List<Row> shown =
        rows.size() <= most
            ? rows
            : rows.stream()
                .sorted(
                    Comparator.comparing(
                        row -> row.state().isEnd() || row.state() == HostStatus.State.WAITING))
                .limit(most)
                .toList();
    HashUnit unit =
        HashUnit.ofAnyPack(
            rows.stream()
                .flatMap(row -> Stream.ofNullable(row.mhashPerS()))
                .reduce(0.0, Math::max));
    String format =
        "%-"
            + Math.clamp(shown.stream().mapToInt(row -> row.host().length()).max().orElse(0), 4, 30)
            + ".30s  %-13s  %9s  %11s  %s";
    List<String> lines =
        new ArrayList<>(
            List.of(
                String.format(
                    Locale.ROOT, format, "host", "step", unit.perSecond(), "time left", "")));
    shown.forEach(
        row ->
            lines.add(
                String.format(
                    Locale.ROOT,
                    format,
                    row.host(),
                    row.step(),
                    row.mhashPerS() == null ? "" : unit.number(row.mhashPerS()),
                    row.left(),
                    row.reason())));
    lines.add(
        String.format(
            "%s of %s hosts have ended",
            rows.stream().filter(row -> row.state().isEnd()).count(), rows.size()));
    return lines;
  }

  private void say(Row row) {
    Said last = saidByHost.get(row.host());
    String about = row.step() + (row.reason().isEmpty() ? "" : ": " + row.reason());
    if (last == null
        || !last.about().equals(about)
        || (!row.state().isEnd() && System.nanoTime() - last.nanoTime() > REPEAT_NANOS)) {
      saidByHost.put(row.host(), new Said(about, System.nanoTime()));
      screen.note(
          "["
              + row.host()
              + "] "
              + about
              + (row.mhashPerS() == null
                  ? ""
                  : ", " + HashUnit.ofAnyPack(row.mhashPerS()).rate(row.mhashPerS()))
              + (row.left().isEmpty() ? "" : ", about " + row.left() + " left"));
    }
  }
}
