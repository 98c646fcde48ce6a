package gpubench.fleet;

import gpubench.fleet.HostStatus.State;
import gpubench.system.Progress;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Shows the hosts as a live table on a terminal, and elsewhere as a line for each change. */
public final class StatusTable {
  // The rows that the table's heading, its last line and the cursor take.
  private static final int OTHER_ROWS = 3;
  private static final long REPEAT_NANOS = Duration.ofSeconds(30).toNanos();

  /** The terminal, or whatever stands in for it. */
  public interface Screen extends Progress {
    /** Puts the lines in the place of the last ones. */
    void redraw(List<String> lines);

    /** Returns the terminal's height, or 0 where nothing can be redrawn. */
    int height();
  }

  private record LastLine(String about, long nanoTime) {}

  private final Screen screen;
  private final int height;
  private final Map<String, LastLine> lastByHost = new HashMap<>();

  StatusTable(Screen screen) {
    this.screen = screen;
    height = screen.height();
  }

  void show(Fleet fleet) {
    List<String> lines;
    // The lock is not held while printing, since a terminal can block.
    synchronized (fleet) {
      lines =
          height > 0 ? table(fleet.hosts, Math.max(1, height - OTHER_ROWS)) : changes(fleet.hosts);
    }
    if (height > 0) {
      screen.redraw(lines);
    } else {
      lines.forEach(screen::note);
    }
  }

  // A table taller than the terminal could not be erased, so the busy hosts come first.
  private static List<String> table(List<HostStatus> hosts, int most) {
    List<HostStatus> shown = new ArrayList<>(hosts);
    if (hosts.size() > most) {
      shown.sort(Comparator.comparing(host -> host.state.isEnd() || host.state == State.WAITING));
      shown = shown.subList(0, most);
    }
    double fastest =
        hosts.stream().map(host -> host.mhashPerS).filter(Objects::nonNull).reduce(0.0, Math::max);
    HashUnit unit = HashUnit.ofAnyPack(fastest);
    int longest =
        shown.stream().mapToInt(host -> Text.oneLine(host.label).length()).max().orElse(0);
    String format = "%-" + Math.clamp(longest, 4, 30) + ".30s  %-13s  %9s  %11s  %s";
    List<String> lines = new ArrayList<>();
    lines.add(format.formatted("host", "step", unit.perSecond(), "time left", ""));
    for (HostStatus host : shown) {
      String rate = host.mhashPerS == null ? "" : unit.number(host.mhashPerS);
      String left = host.secondsLeft == null ? "" : Text.duration(host.secondsLeft);
      lines.add(format.formatted(Text.oneLine(host.label), step(host), rate, left, host.reason));
    }
    long ended = hosts.stream().filter(host -> host.state.isEnd()).count();
    lines.add(ended + " of " + hosts.size() + " hosts have ended");
    return lines;
  }

  /** Returns a line for each host that has news, or is busy and has had no line for a while. */
  private List<String> changes(List<HostStatus> hosts) {
    List<String> lines = new ArrayList<>();
    for (HostStatus host : hosts) {
      String label = Text.oneLine(host.label);
      String about = step(host) + (host.reason.isEmpty() ? "" : ": " + host.reason);
      LastLine last = lastByHost.get(label);
      boolean due =
          last == null
              || !last.about().equals(about)
              || (!host.state.isEnd() && System.nanoTime() - last.nanoTime() > REPEAT_NANOS);
      if (due && host.state != State.WAITING) {
        lastByHost.put(label, new LastLine(about, System.nanoTime()));
        Double mhashPerS = host.mhashPerS;
        String rate = mhashPerS == null ? "" : ", " + HashUnit.ofAnyPack(mhashPerS).rate(mhashPerS);
        String left =
            host.secondsLeft == null ? "" : ", about " + Text.duration(host.secondsLeft) + " left";
        lines.add("[" + label + "] " + about + rate + left);
      }
    }
    return lines;
  }

  private static String step(HostStatus host) {
    return host.step.isEmpty() ? host.state.word() : host.step;
  }
}
