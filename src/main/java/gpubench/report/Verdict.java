package gpubench.report;

import gpubench.stats.Statistics;
import gpubench.stored.RowText;
import gpubench.stored.RunResult;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What one run found, in plain words. */
public final class Verdict {
  private static final double NEAR_THE_CEILING = 0.8;
  private static final double BEYOND_THE_CEILING = 1.1;
  private static final int BAR_WIDTH = 40;

  private Verdict() {}

  /** For the terminal: the verdict, and the sweep as bars. */
  public static List<String> summary(RunResult run) {
    List<String> lines = new ArrayList<>(List.of(headline(run)));
    findings(run, run.cost().pricePerHour()).forEach(finding -> lines.add("  " + finding));
    double top = run.bySize().stream().mapToDouble(RunResult.Rate::mhashPerS).max().orElse(0);
    for (RunResult.Rate point : top > 0 ? run.bySize() : List.<RunResult.Rate>of()) {
      String bar =
          point.isMeasured()
              ? "█".repeat((int) Math.ceil(point.mhashPerS() / top * BAR_WIDTH)) + " "
              : "";
      lines.add(
          String.format(Locale.ROOT, "%7d MiB %s%s", point.datasetMib(), bar, RowText.rate(point)));
    }
    return lines.stream().map(Text::oneLine).toList();
  }

  static String headline(RunResult run) {
    RunResult.Rate raw = run.raw();
    if (run.gaveWrongResults()) {
      return run.device().title()
          + " gave wrong results, so it has no rate for "
          + subject(run)
          + ".";
    }
    if (!raw.isMeasured()) {
      return run.device().title() + " has no rate for " + subject(run) + ".";
    }
    Statistics spread = raw.statistics();
    return run.device().title()
        + " runs "
        + subject(run)
        + " at "
        + RowText.rate(raw)
        + " Mhash/s"
        + (spread.points() == 0
            ? ", with too few batches for an interval."
            : " (95% interval "
                + Text.rate(spread.ci95LowMhashPerS())
                + " to "
                + Text.rate(spread.ci95HighMhashPerS())
                + ").");
  }

  static String subject(RunResult run) {
    return run.pack().name() + (run.datasetMib() == 0 ? "" : " on " + Text.size(run.datasetMib()));
  }

  /** A price of 0 is unknown. */
  static List<String> findings(RunResult run, double pricePerHour) {
    if (run.gaveWrongResults()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    double fraction = run.ceiling().fraction();
    if (fraction > 0) {
      lines.add(
          "That is "
              + Text.fixed(100 * fraction, 0)
              + "% of the ceiling, so "
              + (fraction > BEYOND_THE_CEILING
                  ? "the probe did not find the memory's limit."
                  : fraction >= NEAR_THE_CEILING
                      ? "the limit is the memory."
                      : "the limit is more the arithmetic or the kernel than the memory."));
    }
    run.cliff()
        .ifPresent(
            cliff ->
                lines.add(
                    "The cliff: at "
                        + Text.size(run.sweep().getFirst().datasetMib())
                        + " it is "
                        + Text.fixed(cliff, 1)
                        + " times as fast as at "
                        + Text.size(run.sweep().getLast().datasetMib())
                        + "."
                        + aboutTheCache(run)));
    RunResult.Rate inCache = run.inCache();
    if (inCache.isMeasured() && run.raw().isMeasured()) {
      lines.add(
          "Inside the cache, at "
              + Text.size(inCache.datasetMib())
              + ", it is "
              + Text.fixed(inCache.mhashPerS() / run.raw().mhashPerS(), 1)
              + RowText.mark(inCache, run.raw())
              + " times as fast as at "
              + Text.size(run.datasetMib())
              + ".");
    }
    double ratio = run.inline().ratio();
    if (ratio > 0) {
      lines.add(
          "The shortcut of recomputing the dataset reaches "
              + Text.fixed(ratio, 3)
              + " of the honest rate, so storing it "
              + (ratio < 1 ? "pays." : "does not pay."));
    } else if (run.inline().wrongResults()) {
      lines.add("The shortcut has no ratio, since its kernel gave wrong hashes.");
    }
    if (run.telemetry().joulesPerMhash() > 0) {
      lines.add(
          "It draws "
              + Text.fixed(run.telemetry().meanWatts(), 0)
              + " W, or "
              + Text.figure(run.telemetry().joulesPerMhash(), 2)
              + " J per Mhash.");
    }
    if (pricePerHour > 0 && run.raw().isMeasured()) {
      lines.add(
          "10^12 hashes cost "
              + Text.figure(RunResult.Cost.of(pricePerHour, run.raw().mhashPerS()).perTerahash(), 2)
              + " at "
              + Text.figure(pricePerHour, 2)
              + " an hour.");
    }
    if (run.gate().total() > 0) {
      lines.add("Vectors: " + run.gate().passed() + " of " + run.gate().total() + " passed.");
    }
    return lines;
  }

  /** The run's own warnings, after one for a run that did not reach its end. */
  static List<String> warnings(RunResult run) {
    String ending =
        switch (run.status()) {
          case "complete" -> "";
          case "interrupted" -> "the run was interrupted, and is shown as far as it got.";
          case "running" -> "the run was killed or still goes on, and is shown as far as it got.";
          default ->
              "the run ended as "
                  + run.status()
                  + ": "
                  + run.error().lines().findFirst().orElse("it gives no reason.");
        };
    return Stream.concat(
            Stream.of(
                ending,
                run.raw().partial()
                    ? "the raw run did not end, so its hashes were checked but not the memory after"
                        + " it."
                    : ""),
            run.warnings().stream())
        .filter(warning -> !warning.isEmpty())
        .toList();
  }

  private static String aboutTheCache(RunResult run) {
    if (run.lastCacheKib() <= 0) {
      return "";
    }
    boolean bothMiss = run.sweep().getFirst().datasetMib() * 1024L > run.lastCacheKib();
    return " The device reports a cache of "
        + cacheSize(run)
        + (bothMiss ? ", which holds neither size." : ".");
  }

  static String cacheSize(RunResult run) {
    long kib = run.lastCacheKib();
    return kib < 1024 ? kib + " KiB" : Text.fixed(kib / 1024.0, kib % 1024 == 0 ? 0 : 1) + " MiB";
  }
}
