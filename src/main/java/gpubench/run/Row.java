package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.Markdown;
import gpubench.Text;
import gpubench.bench.Bench;
import gpubench.device.Binding;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A complete run as one Markdown table row, with the header that describes it. */
record Row(String header, String line) {
  private static final String NONE = "n/a";
  private static final String DEFAULT_PACK = "genesis-mh";
  private static final int COLUMNS = 15;

  static Row of(RunRecord run) {
    return new Row(
        Markdown.row(headings(run.plan, List.copyOf(run.sweep.keySet()))),
        Markdown.row(cells(run)));
  }

  /** A table of this row alone. */
  List<String> table() {
    return List.of(header, "|" + "---|".repeat(COLUMNS), line);
  }

  private static List<String> headings(RunPlan plan, List<Integer> sizes) {
    String title = title(plan.pack(), plan.datasetMib());
    String packName = title.equals(DEFAULT_PACK) ? "" : title + " ";
    String length =
        plan.precision() == null
            ? plain(plan.minutes()) + " min"
            : "up to " + plain(plan.minutes()) + " min, to " + plain(100 * plan.precision()) + "%";
    Pack pack2 = plan.pack2();
    return List.of(
        "card",
        "driver / toolkit",
        "date",
        packName + "Mhash/s at " + size(plan.datasetMib()) + " (" + length + ")",
        "s",
        (pack2 == null ? "second pack" : title(pack2, pack2.datasetMib())) + " Mhash/s",
        "sweep MiB:Mhash/s "
            + (sizes.isEmpty()
                ? "none"
                : sizes.stream().map(String::valueOf).collect(Collectors.joining(" / "))),
        sizes.isEmpty()
            ? "smallest over largest"
            : size(sizes.getFirst()) + " over " + size(sizes.getLast()),
        "inline Mhash/s",
        "inline / honest",
        "nvcc cubin ms",
        "NVRTC ms",
        "OpenCL build ms",
        "vectors",
        "build ms");
  }

  private static List<String> cells(RunRecord run) {
    return List.of(
        run.card(),
        run.device.driver()
            + " / "
            + run.toolkit()
            + (run.plan.target().binding() == Binding.Name.JNI ? " (jni)" : ""),
        LocalDate.ofInstant(run.started, ZoneOffset.UTC).toString(),
        rate(run.raw),
        cell(run.raw, raw -> Text.fixed(raw.seconds(), 1)),
        rate(run.pack2),
        run.sweep.isEmpty()
            ? NONE
            : run.sweep.entrySet().stream()
                .map(point -> point.getKey() + ":" + rate(point.getValue()))
                .collect(Collectors.joining(" / ")),
        cliff(List.copyOf(run.sweep.values())),
        cell(run.inline, inline -> Text.rate(inline.mhashPerS()) + mark(inline.inlineBatches())),
        cell(run.inline, inline -> Text.fixed(inline.ratio(), 3) + mark(inline.inlineBatches())),
        compileMs(run, Bench.Compiler.NVCC),
        compileMs(run, Bench.Compiler.NVRTC),
        compileMs(run, Bench.Compiler.OPENCL),
        cell(
            run.gate, gate -> gate.passed() + "/" + gate.total() + (gate.ok() ? " PASS" : " FAIL")),
        cell(run.build, build -> Text.fixed(build.totalMs(), 0)));
  }

  private static String cliff(List<Outcome<Bench.Rate>> points) {
    if (points.size() < 2) {
      return NONE;
    }
    return cell(
        points.getFirst(),
        small ->
            cell(
                points.getLast(),
                large ->
                    Text.fixed(small.mhashPerS() / large.mhashPerS(), 1) + mark(small, large)));
  }

  private static String compileMs(RunRecord run, Bench.Compiler compiler) {
    return cell(
        requireNonNull(run.recompile.get(compiler)), timing -> Text.fixed(timing.medianMs(), 0));
  }

  private static String rate(Outcome<Bench.Rate> outcome) {
    return cell(outcome, rate -> Text.rate(rate.mhashPerS()) + mark(rate));
  }

  private static String mark(Bench.Rate... rates) {
    return Stream.of(rates).anyMatch(rate -> rate.unverified() != null) ? "(unverified)" : "";
  }

  private static String title(Pack pack, int mib) {
    return Packs.title(pack)
        + (pack.algorithm().flatMap(algorithm -> algorithm.caveat(mib)).isPresent()
            ? " (resized)"
            : "");
  }

  private static <T> String cell(Outcome<T> outcome, Function<T, String> format) {
    return outcome
        .measured()
        .map(format)
        .orElse(outcome instanceof Outcome.Wrong<T> ? NONE + "(vectors)" : NONE);
  }

  private static String plain(double number) {
    return new BigDecimal(Text.figure(number, 4)).stripTrailingZeros().toPlainString();
  }

  private static String size(int mib) {
    return mib > 0 && mib % 1024 == 0 ? mib / 1024 + " GiB" : mib + " MiB";
  }
}
