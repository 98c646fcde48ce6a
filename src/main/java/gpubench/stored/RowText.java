package gpubench.stored;

import gpubench.text.Text;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The row's cells and headings as they follow from a result, for the run that writes them and for
 * whoever verifies them.
 */
public final class RowText {
  public static final int COLUMNS = 15;

  private static final String NONE = "n/a";

  private RowText() {}

  /**
   * {@code first} stands before the raw rate's heading, and {@code second} before the second
   * pack's.
   */
  public static List<String> headings(RunResult run, String first, String second) {
    RunResult.Options options = run.options();
    List<Integer> sizes = run.sweep().stream().map(RunResult.Rate::datasetMib).toList();
    String length =
        options.precision() == 0
            ? plain(options.minutes()) + " min"
            : "up to "
                + plain(options.minutes())
                + " min, to "
                + plain(100 * options.precision())
                + "%";
    return List.of(
        "card",
        "driver / toolkit",
        "date",
        first + "Mhash/s at " + Text.size(options.datasetMib()) + " (" + length + ")",
        "s",
        second + "Mhash/s",
        "sweep MiB:Mhash/s "
            + (sizes.isEmpty()
                ? "none"
                : sizes.stream().map(String::valueOf).collect(Collectors.joining(" / "))),
        sizes.isEmpty()
            ? "smallest over largest"
            : Text.size(sizes.getFirst()) + " over " + Text.size(sizes.getLast()),
        "inline Mhash/s",
        "inline / honest",
        "nvcc cubin ms",
        "NVRTC ms",
        "OpenCL build ms",
        "vectors",
        "build ms");
  }

  public static List<String> cells(RunResult run, String card) {
    RunResult.Inline inline = run.inline();
    RunResult.Gate gate = run.gate();
    List<String> cells =
        new ArrayList<>(
            List.of(
                card,
                run.driverAndToolkit(),
                run.date(),
                rate(run.raw()),
                run.raw().isMeasured() ? Text.fixed(run.raw().seconds(), 1) : NONE,
                rate(run.pack2()),
                run.sweep().isEmpty()
                    ? NONE
                    : run.sweep().stream()
                        .map(point -> point.datasetMib() + ":" + rate(point))
                        .collect(Collectors.joining(" / ")),
                run.cliff().isEmpty()
                    ? NONE
                    : Text.fixed(run.cliff().getAsDouble(), 1)
                        + mark(run.sweep().getFirst(), run.sweep().getLast())));
    Stream.of(Text.rate(inline.mhashPerS()), Text.fixed(inline.ratio(), 3))
        .forEach(
            figure ->
                cells.add(
                    inline.mhashPerS() > 0
                        ? figure + mark(inline.inlineBatches())
                        : none(inline.wrongResults())));
    RunResult.COMPILERS.forEach(
        compiler ->
            cells.add(
                run.compile(compiler)
                    .map(timing -> Text.fixed(timing.medianMs(), 0))
                    .orElse(NONE)));
    cells.add(
        gate.total() == 0
            ? NONE
            : gate.passed() + "/" + gate.total() + (gate.ok() ? " PASS" : " FAIL"));
    cells.add(run.build().totalMs() == 0 ? NONE : Text.fixed(run.build().totalMs(), 0));
    return cells;
  }

  public static String rate(RunResult.Rate rate) {
    return rate.isMeasured() ? Text.rate(rate.mhashPerS()) + mark(rate) : none(rate.wrongResults());
  }

  private static String none(boolean wrong) {
    return wrong ? NONE + "(vectors)" : NONE;
  }

  public static String mark(RunResult.Rate... rates) {
    return Stream.of(rates).allMatch(rate -> rate.unverified().isEmpty()) ? "" : "(unverified)";
  }

  private static String plain(double number) {
    return new BigDecimal(Text.figure(number, 4)).stripTrailingZeros().toPlainString();
  }
}
