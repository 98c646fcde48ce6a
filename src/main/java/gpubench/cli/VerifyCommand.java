package gpubench.cli;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.stored.Runs;
import gpubench.stored.StoredRun;
import gpubench.stored.Verifier;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "verify",
    description = "Checks runs against their checksums, and their figures against their samples.")
final class VerifyCommand implements Runnable {
  @CommandLine.Parameters(
      paramLabel = "RUN",
      arity = "1..*",
      description = "A run's folder, result.json or zip, or a folder of runs.")
  private List<Path> paths = new ArrayList<>();

  private final Terminal terminal;
  private final List<String> refusals = new ArrayList<>();
  private int damaged;

  VerifyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    paths.forEach(
        path ->
            unlessRefused(() -> Runs.at(path).forEach(run -> unlessRefused(() -> verify(run)))));
    if (damaged > 0) {
      refusals.add(
          damaged
              + (damaged == 1 ? " run has" : " runs have")
              + " faults. Use an untouched copy, or measure again.");
    }
    if (!refusals.isEmpty()) {
      throw (damaged > 0 ? Failure.WRONG_RESULTS : Failure.BAD_INPUT)
          .error(String.join("\n", refusals));
    }
  }

  private void verify(StoredRun run) {
    List<String> faults = Verifier.faults(run);
    terminal.println(
        run.title()
            + (faults.isEmpty()
                ? ": OK ("
                    + (run.isLone()
                        ? "the figures alone, since it has no folder"
                        : run.names().size() + " files")
                    + ", status "
                    + Text.oneLine(run.results().getFirst().status())
                    + ")"
                : ": FAIL"));
    faults.forEach(fault -> terminal.println("  " + fault));
    damaged += faults.isEmpty() ? 0 : 1;
  }

  private void unlessRefused(Runnable work) {
    try {
      work.run();
    } catch (BenchException e) {
      refusals.add(e.getMessage());
    }
  }
}
