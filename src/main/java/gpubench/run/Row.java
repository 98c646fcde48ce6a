package gpubench.run;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.stored.RowText;
import gpubench.stored.RunResult;
import gpubench.text.Markdown;
import java.util.List;

/** A complete run as one Markdown table row, with the header that describes it. */
record Row(String header, String line) {
  private static final String DEFAULT_PACK = "genesis-mh";

  static Row of(RunRecord run) {
    RunResult result = ResultJson.readBack(run);
    String title = title(run.plan.pack(), run.plan.datasetMib());
    Pack pack2 = run.plan.pack2();
    return new Row(
        Markdown.row(
            RowText.headings(
                result,
                title.equals(DEFAULT_PACK) ? "" : title + " ",
                (pack2 == null ? "second pack" : title(pack2, pack2.datasetMib())) + " ")),
        Markdown.row(RowText.cells(result, run.card())));
  }

  /** A table of this row alone. */
  List<String> table() {
    return List.of(header, "|" + "---|".repeat(RowText.COLUMNS), line);
  }

  private static String title(Pack pack, int mib) {
    return Packs.title(pack)
        + (pack.algorithm().flatMap(algorithm -> algorithm.caveat(mib)).isPresent()
            ? " (resized)"
            : "");
  }
}
