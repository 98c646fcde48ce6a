package gpubench.cli;

import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.Gaps;
import gpubench.results.stored.StoredFolder;
import gpubench.results.stored.Verifier;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Checks stored results against their checksums and samples, and lists what was not"
            + " measured.")
final class VerifyCommand extends BaseCommand {
  static final String WHAT_RUN_MAY_BE =
      "The folder of a run, study, memory map or fleet, a folder above it, a zip of either, or a"
          + " result.json.";

  @Parameters(paramLabel = "RUN", arity = "1..*", description = WHAT_RUN_MAY_BE)
  private List<Path> paths = new ArrayList<>();

  private final List<String> refusals = new ArrayList<>();
  private int damaged;

  @Override
  public void run() {
    for (Path path : paths) {
      unlessRefused(() -> verifyAllAt(path));
    }
    if (damaged > 0) {
      String folders = Text.count(damaged, "folder has", "folders have");
      refusals.add(folders + " faults. Use an untouched copy, or measure again.");
    }
    if (!refusals.isEmpty()) {
      String message = String.join("\n", refusals);
      throw damaged > 0 ? new WrongResultsException(message) : new BadInputException(message);
    }
  }

  private void verifyAllAt(Path path) {
    for (StoredFolder outermost : FolderSearch.at(path)) {
      outermost.withInner().forEach(folder -> unlessRefused(() -> verify(folder)));
    }
  }

  private void verify(StoredFolder folder) {
    List<String> faults = Verifier.faults(folder);
    Gaps gaps = gapsOf(folder);
    if (faults.isEmpty()) {
      terminal.println(
          folder.title() + ": OK (" + Verifier.scope(folder) + ", " + gaps.status() + ")");
    } else {
      terminal.println(folder.title() + ": FAIL");
      faults.forEach(fault -> terminal.println("  " + fault));
      damaged++;
    }
    gaps.sentences().forEach(gap -> terminal.println("  incomplete: " + gap));
  }

  private static Gaps gapsOf(StoredFolder folder) {
    try {
      return Gaps.of(folder);
    } catch (BenchException alreadyAmongTheFaults) {
      return new Gaps("", List.of());
    }
  }

  private void unlessRefused(Runnable work) {
    try {
      work.run();
    } catch (BenchException e) {
      refusals.add(e.getMessage());
    }
  }
}
