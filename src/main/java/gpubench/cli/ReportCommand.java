package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.results.report.Report;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.Runs;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    sortOptions = false,
    description = "One page of tables and plots, or the table as Markdown or CSV.")
final class ReportCommand extends BaseCommand {
  @Parameters(paramLabel = "RUN", arity = "1..*", description = VerifyCommand.WHAT_RUN_MAY_BE)
  private List<Path> paths = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Ends in .html, .md or .csv (report.html).")
  private String out = Report.FILE;

  @Option(
      names = "--price",
      paramLabel = "LABEL=X",
      description =
          "The rent per hour of the runs with that label; repeat it for others (what each run"
              + " recorded).")
  private List<String> prices = new ArrayList<>();

  @Override
  public void run() {
    Setting target = new Setting("--out", out);
    Report.Format format =
        Stream.of(Report.Format.values())
            .filter(each -> out.matches("(?is).*\\." + each))
            .findFirst()
            .orElseThrow(() -> target.invalid("a file's name that ends in .html, .md or .csv"));
    Path file = target.path().toAbsolutePath();
    if (file.endsWith("results.md")) {
      throw target.invalid("other than results.md, which it would spoil");
    }
    FolderSearch.requireOutsideStoredFolders(target.path());
    Runs.Contents contents = Runs.loadReadable(paths);
    contents.missing().forEach(terminal::warn);
    List<Runs.LoadedRun> runs = contents.runs().stream().filter(run -> !run.isStandIn()).toList();
    if (format == Report.Format.CSV
        && !contents.runs().isEmpty()
        && !contents.memoryMaps().isEmpty()) {
      terminal.warn(
          "the CSV has the runs only. For a memory map's table, name that map's folder"
              + " alone.");
    }
    byte[] report = new Report(contents, priceByLabel(runs)).as(format).getBytes(UTF_8);
    try {
      if (!Files.isDirectory(file.resolveSibling(""))) {
        Files.createDirectories(file.resolveSibling(""));
      }
      Folders.replaceFile(Files.exists(file) ? file.toRealPath() : file, report);
    } catch (IOException e) {
      throw new BadInputException("cannot write " + out, e, "Give --out a file in another folder.");
    }
    int maps = contents.memoryMaps().size();
    String andMaps = maps == 0 ? "" : " and " + Text.count(maps, "memory map", "memory maps");
    terminal.note("report: " + out + ", of " + Text.count(runs.size(), "run", "runs") + andMaps);
  }

  private Map<String, Double> priceByLabel(List<Runs.LoadedRun> runs) {
    Map<String, Double> byLabel = new HashMap<>();
    for (String pair : prices) {
      String label = pair.substring(0, Math.max(0, pair.lastIndexOf('=')));
      if (runs.stream().noneMatch(run -> run.result().label().equals(label))) {
        if (runs.isEmpty()) {
          throw Text.invalid(
              "--price", pair, "left out, since these results have no run of a hash");
        }
        String example = Text.oneLine(runs.getFirst().result().label()) + "=2.49";
        throw Text.invalid(
            "--price", pair, "a run's label and its price, such as '" + example + "'");
      }
      double price = new Setting("--price", pair.substring(label.length() + 1)).price();
      if (byLabel.put(label, price) != null) {
        throw Text.invalid("--price", pair, "the only --price of that label");
      }
    }
    return byLabel;
  }
}
