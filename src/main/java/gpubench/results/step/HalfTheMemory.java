package gpubench.results.step;

import gpubench.results.Headroom;
import gpubench.results.Run;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;

/** Says what it costs to hold half as much as the honest kernel does. */
final class HalfTheMemory {
  // Half the memory for twice the time leaves their product as it was.
  private static final double BREAK_EVEN = 2;

  private HalfTheMemory() {}

  /** The points rise in memory. The time of a hash is linear in that, so times are interpolated. */
  static String inWords(List<TradeoffPoint> points, Run run) {
    double wholeMib = points.getFirst().honestHeldMib();
    double half = wholeMib / 2;
    Optional<TradeoffPoint> below =
        points.reversed().stream().filter(point -> point.heldMib() <= half).findFirst();
    if (below.isEmpty()) {
      TradeoffPoint least = points.getFirst();
      return String.format(
          "No point holds as little as half of the honest kernel's %s MiB; the smallest, with %s"
              + " MiB, keeps %s%% of the rate.",
          Text.plain(wholeMib, 0),
          Text.plain(least.heldMib(), 0),
          Text.figure(100 * least.ratio(), 0));
    }
    TradeoffPoint low = below.get();
    Optional<TradeoffPoint> high =
        points.stream().filter(point -> point.heldMib() > half).findFirst();
    double way =
        half == low.heldMib()
            ? 0
            : (half - low.heldMib())
                / (high.map(TradeoffPoint::heldMib).orElse(wholeMib) - low.heldMib());
    double time = (1 - way) / low.ratio() + way / high.map(TradeoffPoint::ratio).orElse(1.0);
    String cost =
        String.format(
            "With half the memory (%s MiB in all) a hash takes %s%s times as long",
            Text.plain(half, 0), way == 0 ? "" : "about ", Text.figure(time, 0));
    double noise = Math.max(low.noise(), high.map(TradeoffPoint::noise).orElse(0.0));
    if (Math.abs(Math.log(time / BREAK_EVEN)) <= noise) {
      return cost + ". The timings cannot tell whether that exceeds the break-even of 2 times.";
    }
    String verdict =
        time > BREAK_EVEN
            ? "costs more time than it saves memory"
            : "saves more memory than it costs time";
    return Headroom.whyNoVerdict(run, time, BREAK_EVEN)
        .map(why -> cost + ". This does not show whether that shortcut pays, because " + why + ".")
        .orElse(cost + ", so that shortcut " + verdict + ".");
  }
}
